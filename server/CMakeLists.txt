pkg_check_modules(uv REQUIRED IMPORTED_TARGET GLOBAL libuv)

add_subdirectory(cli)
add_subdirectory(net)
