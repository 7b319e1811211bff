/* The operations that each contender of the ECS benchmark implements, in its own fastest way. */
#ifndef TOOLS_BENCH_ECS_CONTENDER_H
#define TOOLS_BENCH_ECS_CONTENDER_H

#include "tools/bench/ecs/components.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { FRAGMENTING_TAGS = 10 };

#define STEP_SECONDS 0.25F

/* The same for every contender. */
typedef struct workload {
    uint32_t count;
    const Location *locations;
    const Heading *headings;
    const uint32_t *shuffled; /* each number below `count`, once */
} workload;

/* Each goes once through all the entities. */
typedef enum operation {
    NO_OPERATION,
    SPAWN, /* one at a time, with a location and a heading */
    SPAWN_BULK,
    DESPAWN,
    FRAGMENT,          /* entity N gets a tag for each of its lowest FRAGMENTING_TAGS bits */
    ITERATE,           /* location += heading * STEP_SECONDS */
    ADD_REMOVE_TABLE,  /* gives each a shield, then takes them all away */
    ADD_REMOVE_SPARSE, /* likewise with burning */
    GET_RANDOM,        /* sums the locations in shuffled order, into `looked_up` */
    OPERATIONS
} operation;

/* A contender's state begins with this. */
typedef struct contender_state {
    workload load;
    void *ids; /* 8 bytes for each entity, not counted as the contender's memory */
    double looked_up;
} contender_state;

typedef struct contender {
    contender_state *(*open)(void); /* NULL when memory runs out */
    void (*close)(contender_state *self);
    void (*operations[OPERATIONS])(contender_state *self); /* NULL where it has no such thing */
    double (*sum_locations)(contender_state *self);        /* NaN if anything went wrong */
} contender;

extern const contender tickwire_contender, array_contender;
extern const contender entt_view_contender, entt_group_contender;

static inline void move_all(Location *locations, const Heading *headings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        locations[i].x += headings[i].x * STEP_SECONDS;
        locations[i].y += headings[i].y * STEP_SECONDS;
    }
}

/* The workload's numbers are small multiples of a quarter, so the sum is exact in any order. */
static inline double sum_all(const Location *locations, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += locations[i].x + locations[i].y;
    return sum;
}

#ifdef __cplusplus
}
#endif

#endif
