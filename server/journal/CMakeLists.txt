# From the bottom up: a file calls only those before it.
tickwire_layer(journal
    SOURCES record.c secrets.c tail.c pending.c contents.c
        write_guard.c file.c folder.c set.c writer.c
    USES tickwire_cli tickwire_wire PkgConfig::sodium PkgConfig::uv)
target_compile_definitions(tickwire_journal PRIVATE _GNU_SOURCE)
