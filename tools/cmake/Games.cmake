# Games, and the programs that load them.

set(TICKWIRE_GAME_FOLDERS protocol server/ecs server/spatial server/replication server/calls
    server/session)

if(NOT TICKWIRE_CLIENT_ONLY)
    add_library(tickwire_game_headers INTERFACE)
    tickwire_offer(tickwire_game_headers AS game HEADERS_OF ${TICKWIRE_GAME_FOLDERS}
        client_lib server/harness)
endif()

# tickwire_game(NAME SOURCES ...): target game_NAME, built as lib/tickwire/games/NAME.so, where
# `--game NAME` finds it. It sees the public headers alone and links none of Tickwire.
function(tickwire_game name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES")
    add_library(game_${name} MODULE ${arg_SOURCES})
    target_link_libraries(game_${name} PRIVATE Tickwire::game m)
    set_target_properties(game_${name} PROPERTIES
        PREFIX ""
        OUTPUT_NAME ${name}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tickwire/games)
endfunction()

# tickwire_host_games(EXECUTABLE): offers every tw_ symbol of the server to the games that it loads.
function(tickwire_host_games executable)
    tickwire_objects_of(objects session)
    target_sources(${executable} PRIVATE ${objects})
    target_link_libraries(${executable} PRIVATE tickwire_session)
    set_target_properties(${executable} PROPERTIES ENABLE_EXPORTS ON)
endfunction()
