cmake_minimum_required(VERSION 3.21)
project(Dots LANGUAGES C)

if(TICKWIRE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Tickwire GIT_REPOSITORY ${TICKWIRE_GIT_URL} GIT_TAG origin/HEAD)
    FetchContent_MakeAvailable(Tickwire)
else()
    find_package(Tickwire 1.0 REQUIRED)
endif()

# Both ends must round in the same way for prediction to be exact.
add_compile_options(-ffp-contract=off)

add_library(dots MODULE game.c)
target_link_libraries(dots PRIVATE Tickwire::game m)

add_executable(dots-client client.c)
target_link_libraries(dots-client PRIVATE Tickwire::client m)
