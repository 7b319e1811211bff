if(NOT TARGET PkgConfig::luajit)
    return()
endif()

function(csharp_test name)
    add_test(NAME ${name}
        COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/csharp_test.py ${PROJECT_BINARY_DIR} ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
        ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;ASAN_LIBRARY=${ASAN_LIBRARY}")
endfunction()

csharp_test(scenarios_csharp Scenarios)
csharp_test(csharp Api Unity Manual Source)
