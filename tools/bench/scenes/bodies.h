/* Puts the bodies of a scene's motion into a world, and moves them on every tick. */
#ifndef TOOLS_BENCH_SCENES_BODIES_H
#define TOOLS_BENCH_SCENES_BODIES_H

#include "scene.h"

#include <tickwire/game.h>

extern const tw_component Simulation_component, BodyIndex_component;

/* For the game's `setup`, its `start` and `restore`, and its `stop`. */
void bodies_add_systems(tw_world *world);
void bodies_spawn(tw_world *world, const scene *params);
void bodies_free(tw_world *world);

#endif
