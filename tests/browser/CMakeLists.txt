if(NOT TARGET browser_client)
    add_test(NAME browser_client_is_built
        COMMAND sh -c "echo 'The build left out the browser client; use tools/dev test'; false")
    return()
endif()

tickwire_test_program(browser_walk SOURCES walk.c ${PROJECT_SOURCE_DIR}/examples/arena/walk.c
    USES tickwire_schema)

# These run the entry for browsers, and need nothing from npm.
foreach(name api parts)
    add_test(NAME browser_${name} COMMAND ${BROWSER_NODE} --expose-gc
        ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.mjs ${PROJECT_BINARY_DIR})
    set_tests_properties(browser_${name} PROPERTIES TIMEOUT 300)
endforeach()

foreach(browser chromium firefox)
    tickwire_python_test(browser_arena_${browser} arena_test.py ${PROJECT_BINARY_DIR} ${browser})
endforeach()
tickwire_python_test(browser_package package_test.py ${PROJECT_BINARY_DIR})
