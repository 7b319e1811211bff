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
tickwire_outside_test(tutorial tutorial.sh)
# The page preloads GCC's runtime for ASan, which cannot share a process with another compiler's.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    tickwire_outside_test(debugging debugging.sh)
endif()

list(TRANSFORM TICKWIRE_GAME_FOLDERS REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/include/tickwire/*.h"
    OUTPUT_VARIABLE patterns)
file(GLOB game_headers CONFIGURE_DEPENDS ${patterns})
add_test(NAME exports_of_tickwire_ecs COMMAND ${PROJECT_SOURCE_DIR}/tests/tree/exports.sh
    $<TARGET_FILE:Tickwire::ecs> ${game_headers})

# Builds them as a project would that includes Tickwire as a subdirectory.
set(GAME ${PROJECT_SOURCE_DIR}/examples/minimal)
add_subdirectory(game_tests)

# The tutorial's example is a project of its own. This applies our warnings and static checks to it.
add_library(minimal_example OBJECT ${GAME}/client.c ${GAME}/game.c)
target_link_libraries(minimal_example PRIVATE Tickwire::client_static Tickwire::game)
target_compile_definitions(minimal_example PRIVATE _POSIX_C_SOURCE=200809L)
