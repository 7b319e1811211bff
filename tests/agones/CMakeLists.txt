if(TICKWIRE_POSTGRES AND TARGET PkgConfig::luajit)
    add_test(NAME agones
        COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/agones_test.py ${PROJECT_BINARY_DIR})
    set_tests_properties(agones PROPERTIES
        ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support TIMEOUT 300)
endif()
