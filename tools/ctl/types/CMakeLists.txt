# From the bottom up: a file calls only those before it.
tickwire_layer(types
    SOURCES identifiers.c type_set.c c_types.c csharp_types.c typescript_types.c lua_types.c types.c
    USES tickwire_codec PkgConfig::jansson)
target_compile_definitions(tickwire_types PRIVATE _POSIX_C_SOURCE=200809L)
