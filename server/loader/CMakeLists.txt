tickwire_layer(loader SOURCES game_files.c loader.c
    USES tickwire_cli tickwire_rules tickwire_session PkgConfig::sodium PkgConfig::uv ${CMAKE_DL_LIBS})
target_compile_definitions(tickwire_loader PRIVATE _GNU_SOURCE)
add_subdirectory(lua)
