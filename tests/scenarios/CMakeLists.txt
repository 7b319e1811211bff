if(NOT TARGET PkgConfig::luajit)
    return()
endif()

# tickwire_scenarios(NAME BINDING_TOML COMMAND...): the test scenarios_NAME. See README.md.
function(tickwire_scenarios name binding)
    cmake_path(ABSOLUTE_PATH binding)
    tickwire_python_test(scenarios_${name} run.py ${PROJECT_BINARY_DIR} ${binding} -- ${ARGN})
endfunction()

tickwire_test_program(scenario_driver SOURCES c/components.c c/notes.c c/driver.c
    USES Tickwire::client)
tickwire_scenarios(c c/binding.toml $<TARGET_FILE:scenario_driver>)

tickwire_scenarios(lua lua/binding.toml
    env LD_PRELOAD=${ASAN_LIBRARY} LUA_PATH=${PROJECT_SOURCE_DIR}/client_lib/bindings/lua/?.lua
    luajit ${CMAKE_CURRENT_SOURCE_DIR}/lua/driver.lua $<TARGET_FILE:tickwire_client_shared>)

if(TARGET browser_client)
    tickwire_scenarios(js js/binding.toml ${BROWSER_NODE}
        ${CMAKE_CURRENT_SOURCE_DIR}/js/driver.mjs ${PROJECT_BINARY_DIR})
endif()
