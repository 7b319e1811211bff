# Nothing in a version's folder is ever edited; a release that adds to the API adds a folder.
set(v1 ${CMAKE_CURRENT_SOURCE_DIR}/v1)
add_test(NAME version_1_is_untouched COMMAND sha256sum --check --quiet SHA256SUMS
    WORKING_DIRECTORY ${v1})

# It compiles only if today's headers keep every symbol, constant and layout on the list. The tests
# of exports hold the programs to those headers.
add_library(v1_pins OBJECT v1/api.c)
target_include_directories(v1_pins PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(v1_pins PRIVATE Tickwire::game Tickwire::client)

foreach(when then now)
    set(name v1_built_${when})
    tickwire_game(${name} SOURCES v1/game.c)
    add_executable(${name} v1/client.c v1/miner.c)
    target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
    target_link_libraries(${name} PRIVATE Tickwire::client m)
    target_include_directories(game_${name} PRIVATE ${PROJECT_SOURCE_DIR}/client_lib/include)
endforeach()
target_include_directories(v1_built_then BEFORE PRIVATE v1/include)
target_include_directories(game_v1_built_then BEFORE PRIVATE v1/include)

tickwire_layer(recording SOURCES recording.c v1/game.c v1/miner.c USES tickwire_rig tickwire_secure)
add_executable(record_packets record.c)
target_link_libraries(record_packets PRIVATE tickwire_recording)
set_target_properties(record_packets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

tickwire_test(compat_packets SOURCES packets_test.c USES tickwire_recording)
tickwire_test(compat_later SOURCES later_test.c USES tickwire_session)
tickwire_test(compat_programs SOURCES programs_test.c USES tickwire_test_support)
add_dependencies(test_compat_programs tickwired tickwire-bot
    v1_built_then v1_built_now game_v1_built_then game_v1_built_now)
target_compile_definitions(test_compat_packets PRIVATE V1_FOLDER="${v1}")
target_compile_definitions(test_compat_programs PRIVATE V1_FOLDER="${v1}"
    $<$<TARGET_EXISTS:PkgConfig::luajit>:HAS_LUA>)
