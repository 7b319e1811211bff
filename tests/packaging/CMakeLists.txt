# tickwire_outside_test(NAME SCRIPT): for a script that installs this build and compiles against it.
function(tickwire_outside_test name script)
    if(TICKWIRE_SANITIZE)
        set(flags -fsanitize=${TICKWIRE_SANITIZE})
    endif()
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "CC=${CMAKE_C_COMPILER};CFLAGS=${flags}" TIMEOUT 300)
endfunction()

tickwire_outside_test(installed installed.sh)
