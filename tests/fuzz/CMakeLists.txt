tickwire_game(fuzzed SOURCES fuzz_game.c)
tickwire_layer(fuzz_rig SOURCES fuzz_game.c fuzz_rig.c USES tickwire_rig)
tickwire_layer(fuzz_script SOURCES script.c USES tickwire_base)
target_compile_definitions(tickwire_fuzz_script PRIVATE _GNU_SOURCE)
add_custom_target(fuzzers)

# fuzz_target(NAME USES...): replay_NAME with any compiler, and in the fuzz preset fuzz_NAME too.
function(fuzz_target name)
    add_library(target_${name} OBJECT ${name}.c)
    target_link_libraries(target_${name} PUBLIC tickwire_fuzz_script ${ARGN})
    add_executable(replay_${name} replay.c)
    set(programs replay_${name})
    add_test(NAME replay_${name} COMMAND replay_${name} ${CMAKE_CURRENT_BINARY_DIR}/seeds_${name}
        ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
    set_tests_properties(replay_${name} PROPERTIES TIMEOUT 300)

    if(TICKWIRE_SANITIZE MATCHES fuzzer)
        add_executable(fuzz_${name} $<TARGET_OBJECTS:target_${name}>)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        list(APPEND programs fuzz_${name})
    endif()
    foreach(program IN LISTS programs)
        target_link_libraries(${program} PRIVATE target_${name})
        set_target_properties(${program} PROPERTIES
            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
        if(tickwire_admin IN_LIST ARGN)
            tickwire_host_games(${program})
            add_dependencies(${program} game_fuzzed tickwired)
        endif()
    endforeach()
    add_dependencies(fuzzers ${programs})
endfunction()

fuzz_target(handshake tickwire_connection)
fuzz_target(session tickwire_fuzz_rig)
fuzz_target(client tickwire_fuzz_rig tickwire_saves)
fuzz_target(save tickwire_fuzz_rig tickwire_saves)
fuzz_target(admin tickwire_admin)
target_compile_definitions(target_admin PRIVATE TICKWIRED="$<TARGET_FILE:tickwired>")

# libFuzzer would go on reading the counters of a library that has been unloaded.
if(TICKWIRE_SANITIZE MATCHES fuzzer)
    target_compile_options(game_fuzzed PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
