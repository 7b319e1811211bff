add_subdirectory(arena)
