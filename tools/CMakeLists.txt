add_subdirectory(bot)
add_subdirectory(bench)
