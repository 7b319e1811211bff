/* Components of every storage and relations of every kind, and a world that has them. */
#ifndef TESTS_ECS_FIXTURE_H
#define TESTS_ECS_FIXTURE_H

#include <tickwire/ecs.h>

/* clang-format off */
typedef struct { float x, y; } Position;
typedef struct { int32_t points; } Health;
typedef struct { int32_t points; } Poison; /* sparse */
typedef struct { alignas(64) int32_t points; char label[12]; } Wide;
/* clang-format on */

extern const tw_component Position_component, Health_component, Poison_component, Wide_component;
extern const tw_component Enemy_component;
extern const tw_component Stunned_component; /* sparse */

extern const tw_relation Follows; /* exclusive */
extern const tw_relation Likes;
extern const tw_relation InCell; /* exclusive and fragmenting */
extern const tw_relation InTeam; /* fragmenting */

/* The components and relations of the options are filled in. NULL only when memory runs out. */
tw_world *fixture_world(tw_world_options options);

#endif
