# A game's own tests, as its author would build them. GAME is the folder of the tutorial's game.
cmake_minimum_required(VERSION 3.21)
project(GameTests LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
    find_package(Tickwire REQUIRED)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(systems systems.c ${GAME}/game.c)
target_link_libraries(systems PRIVATE Tickwire::ecs m)

add_executable(stand_in stand_in.c)
target_link_libraries(stand_in PRIVATE Tickwire::ecs Tickwire::client_static)
