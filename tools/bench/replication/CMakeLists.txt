# The scenes game is linked in, once for each kind of motion.
foreach(variant IN ITEMS "linear;TW_LINEAR" "stepped;TW_STEP")
    list(POP_FRONT variant name motion)
    add_library(scenes_${name} OBJECT ../scenes/game.c)
    target_link_libraries(scenes_${name} PRIVATE tickwire_session)
    target_compile_definitions(scenes_${name}
        PRIVATE tw_game_description=scenes_${name} SCENES_MOTION=${motion})
endforeach()

# From the bottom up: a file calls only files that are listed before it.
tickwire_layer(trial
    SOURCES histogram.c frame.c model.c hand_packed.c audit.c linked_client.c
            trial_session.c recording.c trial.c
            $<TARGET_OBJECTS:scenes_linear> $<TARGET_OBJECTS:scenes_stepped>
    USES scene_support tickwire_session tickwire_client_core tickwire_cli tickwire_heap)

target_sources(tickwire-bench PRIVATE command.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_trial tickwire_workers)
