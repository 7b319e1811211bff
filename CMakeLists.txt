cmake_minimum_required(VERSION 3.21)
project(Tickwire VERSION 0.1.0 LANGUAGES C)

option(TICKWIRE_TESTS "Build the tests" OFF)
option(TICKWIRE_WERROR "Treat warnings as errors" OFF)
set(TICKWIRE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

include(tools/cmake/Targets.cmake)
include(tools/cmake/Games.cmake)

add_subdirectory(protocol)
add_subdirectory(client_lib)
add_subdirectory(server)
add_subdirectory(examples)
add_subdirectory(tools)

if(TICKWIRE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
