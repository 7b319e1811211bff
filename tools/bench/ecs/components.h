/* The components of the ECS and spatial benchmarks. */
#ifndef TOOLS_BENCH_ECS_COMPONENTS_H
#define TOOLS_BENCH_ECS_COMPONENTS_H

#include <tickwire/schema.h>

/* clang-format off */
typedef struct Location { float x, y; } Location;
typedef struct Heading { float x, y; } Heading;
typedef struct Shield { float strength, decay; } Shield;
typedef struct Burning { float damage, seconds; } Burning; /* sparse */
/* clang-format on */

extern const tw_component Location_component, Heading_component;
extern const tw_component Shield_component, Burning_component;

#endif
