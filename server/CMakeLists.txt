pkg_check_modules(uv REQUIRED IMPORTED_TARGET GLOBAL libuv)

add_subdirectory(cli)
add_subdirectory(net)
add_subdirectory(ecs)
add_subdirectory(spatial)
add_subdirectory(workers)
add_subdirectory(replication)
add_subdirectory(session)
