cmake_minimum_required(VERSION 3.21)
project(Dots LANGUAGES C)
set(CMAKE_C_STANDARD 11)

if(TICKWIRE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Tickwire GIT_REPOSITORY ${TICKWIRE_GIT_URL} GIT_TAG origin/HEAD)
    FetchContent_MakeAvailable(Tickwire)
else()
    find_package(Tickwire 1.0 REQUIRED)
endif()

# Both ends must round in the same way for prediction to be exact.
if(MSVC)
    add_compile_options(/fp:precise $<$<C_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
    add_compile_options(-ffp-contract=off)
    link_libraries(m)
endif()

# The server runs on Linux, so a package for another platform has only the client.
if(TARGET Tickwire::game)
    add_library(dots MODULE game.c)
    target_link_libraries(dots PRIVATE Tickwire::game)
endif()

add_executable(dots-client client.c)
target_link_libraries(dots-client PRIVATE Tickwire::client)

# Windows looks for a DLL beside the program.
if(WIN32)
    add_custom_command(TARGET dots-client POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy_if_different
        $<TARGET_FILE:Tickwire::client> $<TARGET_FILE_DIR:dots-client>)
endif()
