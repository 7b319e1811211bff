# Nothing in a version's folder is ever edited. A release that adds to the API adds a folder.

# pin_version(FOLDER FEATURES): the checks that every version has. FEATURES are those of its wire.
function(pin_version folder features)
    string(REPLACE . _ version ${folder})
    set(path ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    add_test(NAME ${version}_is_untouched COMMAND sha256sum --check --quiet SHA256SUMS
        WORKING_DIRECTORY ${path})

    # It compiles only if today's headers keep every symbol, constant and layout on the list. The
    # tests of exports hold the programs to those headers.
    add_library(${version}_pins OBJECT ${folder}/api.c)
    target_include_directories(${version}_pins PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${version}_pins PRIVATE Tickwire::game Tickwire::client)

    tickwire_layer(${version}_recording SOURCES recording.c ${folder}/game.c ${folder}/miner.c
        USES tickwire_rig tickwire_secure)
    target_include_directories(tickwire_${version}_recording PUBLIC ${path})
    target_compile_definitions(tickwire_${version}_recording
        PUBLIC VERSION_FOLDER="${path}" VERSION_FEATURES=${features})
    tickwire_test(${version}_packets SOURCES packets_test.c USES tickwire_${version}_recording)
endfunction()

pin_version(v1 0)
pin_version(v1.1 0x3F)

add_executable(record_packets record.c)
target_link_libraries(record_packets PRIVATE tickwire_v1_1_recording)
set_target_properties(record_packets PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Each version's programs, built on the headers that they had then, and on today's.
foreach(when then now)
    set(name v1_built_${when})
    tickwire_game(${name} SOURCES v1/game.c)
    add_executable(${name} v1/client.c v1/miner.c)
    target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
    target_link_libraries(${name} PRIVATE Tickwire::client m)
    target_include_directories(game_${name} PRIVATE ${PROJECT_SOURCE_DIR}/client_lib/include)

    set(name v1_1_built_${when})
    tickwire_game(${name} SOURCES v1.1/game.c v1.1/miner.c v1.1/test.c)
    add_test(NAME ${name} COMMAND tickwire-test $<TARGET_FILE:game_${name}>)
endforeach()
target_include_directories(v1_built_then BEFORE PRIVATE v1/include)
target_include_directories(game_v1_built_then BEFORE PRIVATE v1/include)
target_include_directories(game_v1_1_built_then BEFORE PRIVATE v1.1/include)

tickwire_test(compat_later SOURCES later_test.c USES tickwire_session)
tickwire_test(compat_programs SOURCES programs_test.c USES tickwire_test_support)
add_dependencies(test_compat_programs tickwired tickwire-bot
    v1_built_then v1_built_now game_v1_built_then game_v1_built_now)
target_compile_definitions(test_compat_programs PRIVATE V1_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/v1"
    $<$<TARGET_EXISTS:PkgConfig::luajit>:HAS_LUA>)

if(TARGET PkgConfig::luajit)
    add_test(NAME v1_1_cards COMMAND tickwire-test ${CMAKE_CURRENT_SOURCE_DIR}/v1.1/cards/test.lua)
    tickwire_python_test(compat_state state_test.py ${PROJECT_BINARY_DIR})
endif()
