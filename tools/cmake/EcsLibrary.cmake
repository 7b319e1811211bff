# libtickwire_ecs.a: all that the daemon offers a game, for a game's own test programs.
#
# It is static alone. A program holds its own copy of a shared library's data, at the size that it
# had when the program was linked, and descriptions such as tw_player_component may grow.
#
# Its symbols are weak, so that a test can bring its own tw_event_send, and can link the static
# client too, which has the functions of <tickwire/schema.h> as well.
tickwire_archive(tickwire_ecs_whole session --wildcard --weaken-symbol=tw_*)
tickwire_offer(tickwire_ecs_whole AS ecs HEADERS_OF ${TICKWIRE_GAME_FOLDERS})
target_link_libraries(tickwire_ecs_whole PRIVATE
    "$<BUILD_INTERFACE:PkgConfig::jansson;PkgConfig::msgpack;m>")

# In lib/, the layer server/ecs has this name.
set_target_properties(tickwire_ecs_whole PROPERTIES
    OUTPUT_NAME tickwire_ecs ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/whole)
