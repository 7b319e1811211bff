# 2.0.18 brought SDL_RenderGeometry.
pkg_check_modules(sdl QUIET IMPORTED_TARGET GLOBAL sdl2>=2.0.18 SDL2_ttf SDL2_image fontconfig)
if(NOT sdl_FOUND)
    message(STATUS "Leaving out tickwire-view: it needs SDL2, SDL2_ttf, SDL2_image and fontconfig")
    return()
endif()

set(arena ${PROJECT_SOURCE_DIR}/examples/arena)
# From the bottom up: a file calls only those before it.
tickwire_layer(viewer
    SOURCES ${arena}/components.c ${arena}/walk.c
        fonts.c canvas.c shapes.c viewport.c effects.c text_feed.c netgraph.c
        arena_world.c arena_hud.c arena.c spectator.c spectator_hud.c viewer.c
    USES tickwire_client tickwire_cli PkgConfig::sdl)

add_executable(tickwire-view main.c)
target_link_libraries(tickwire-view PRIVATE tickwire_viewer)
