tickwire_layer(workers SOURCES workers.c USES tickwire_base PkgConfig::uv)
target_compile_definitions(tickwire_workers PRIVATE _POSIX_C_SOURCE=200809L)
