if(TICKWIRE_POSTGRES AND TARGET PkgConfig::luajit)
    tickwire_python_test(agones agones_test.py ${PROJECT_BINARY_DIR})
endif()
