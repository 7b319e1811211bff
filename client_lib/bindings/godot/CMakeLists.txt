# The library of the Godot addon. tools/platforms/godot.sh builds it, and makes the addon.

# If that has been made, `tickwire-ctl new` finds it in this build and in its installations.
if(NOT TICKWIRE_CLIENT_ONLY)
    set(addon ${PROJECT_SOURCE_DIR}/build/platforms/tickwire-godot)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tickwire)
    file(CREATE_LINK ${addon} ${PROJECT_BINARY_DIR}/lib/tickwire/godot SYMBOLIC)
    if(TICKWIRE_INSTALL)
        install(DIRECTORY ${addon}/addons DESTINATION lib/tickwire/godot COMPONENT main OPTIONAL)
    endif()
endif()

set(TICKWIRE_GODOT_HEADERS "" CACHE PATH "Has the output of `godot --dump-gdextension-interface`")
if(NOT TICKWIRE_GODOT_HEADERS AND NOT TICKWIRE_TESTS)
    return()
endif()

# This part needs nothing of Godot's, so every build of the tests compiles it.
tickwire_layer(godot_native SOURCES native/values.c native/structs.c native/methods.c
    USES tickwire_client_enet)

if(TICKWIRE_GODOT_HEADERS)
    add_library(tickwire_godot MODULE engine/interface.c engine/variant.c engine/extension.c)
    target_include_directories(tickwire_godot SYSTEM PRIVATE ${TICKWIRE_GODOT_HEADERS})
    target_link_libraries(tickwire_godot PRIVATE tickwire_godot_native)
    # The game may hold another copy of the client, as for C#.
    target_link_options(tickwire_godot PRIVATE LINKER:--exclude-libs,ALL)
    if(WIN32)
        set_target_properties(tickwire_godot PROPERTIES PREFIX "")
    endif()
endif()
