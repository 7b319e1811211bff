add_subdirectory(arena)

# What `tickwire-ctl new` copies.
tickwire_copy_files(starter FROM starter GLOB *.lua *.c *.h *.txt web/* godot/*.* love/* csharp/*.*
    csharp/Tickwire/*.cs TO share/tickwire/starter)
