tickwire_game(scenes SOURCES game.c scene.c)
tickwire_game(scenes_stepped SOURCES game.c scene.c)
target_compile_definitions(game_scenes_stepped PRIVATE SCENES_MOTION=TW_STEP)
