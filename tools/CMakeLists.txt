add_subdirectory(bot)
add_subdirectory(bench)
add_subdirectory(ctl)
add_subdirectory(view)
