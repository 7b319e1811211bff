pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_subdirectory(bot)
add_subdirectory(bench)
