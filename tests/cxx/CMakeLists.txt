enable_language(CXX)
tickwire_test(cxx SOURCES cxx_test.c game.cpp USES tickwire_rig)
target_compile_features(test_cxx PRIVATE cxx_std_20)
target_compile_options(test_cxx PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers>)
