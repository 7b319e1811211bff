cmake_minimum_required(VERSION 3.21)
project(Game LANGUAGES C)

find_package(Tickwire 1.1 REQUIRED)

# Both ends must round in the same way for prediction to be exact.
add_compile_options(-ffp-contract=off)
link_libraries(Tickwire::game m)

# game.so and test.so land in this folder, since the daemon looks for the page beside the game.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR})
set(CMAKE_SHARED_MODULE_PREFIX "")

add_library(game MODULE game.c)
add_library(tests MODULE game.c test.c)
set_target_properties(tests PROPERTIES OUTPUT_NAME test)
