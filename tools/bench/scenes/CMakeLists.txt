# The scene `physics` needs ODE.
pkg_check_modules(ode IMPORTED_TARGET ode)
find_package(Threads REQUIRED)

# What every build of the game shares.
add_library(scene_support STATIC scene.c steering.c orbits.c bodies.c)
target_include_directories(scene_support PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(scene_support PRIVATE Tickwire::game m)
target_compile_definitions(scene_support PUBLIC WITH_ODE=$<BOOL:${ode_FOUND}>)
if(ode_FOUND)
    target_sources(scene_support PRIVATE physics.c)
    target_link_libraries(scene_support PRIVATE PkgConfig::ode Threads::Threads)
endif()

foreach(name scenes scenes_stepped)
    tickwire_game(${name} SOURCES game.c)
    target_link_libraries(game_${name} PRIVATE scene_support)
endforeach()
target_compile_definitions(game_scenes_stepped PRIVATE SCENES_MOTION=TW_STEP)
