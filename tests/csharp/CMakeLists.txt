if(TARGET PkgConfig::luajit)
    tickwire_python_test(scenarios_csharp csharp_test.py ${PROJECT_BINARY_DIR} Scenarios)
    tickwire_python_test(csharp csharp_test.py ${PROJECT_BINARY_DIR} Api Unity Manual Source)
endif()
