/* Two plain arrays: the lower bound for any ECS. */
#include "tools/bench/ecs/contender.h"

#include <stdlib.h>
#include <string.h>

typedef struct arrays {
    contender_state base;
    Location *locations;
    Heading *headings;
} arrays;

static contender_state *open_arrays(void)
{
    arrays *self = calloc(1, sizeof *self);
    return self ? &self->base : NULL;
}

static void close_arrays(contender_state *base)
{
    arrays *self = (arrays *)base;
    free(self->locations);
    free(self->headings);
    free(self);
}

/* On a cache line, as a table's columns are. */
static void *copy_of(const void *values, size_t size)
{
    void *copy = aligned_alloc(64, (size + 63) / 64 * 64);
    if (!copy)
        abort();
    return memcpy(copy, values, size);
}

static void spawn_bulk(contender_state *base)
{
    arrays *self = (arrays *)base;
    self->locations = copy_of(base->load.locations, base->load.count * sizeof(Location));
    self->headings = copy_of(base->load.headings, base->load.count * sizeof(Heading));
}

static void iterate(contender_state *base)
{
    const arrays *self = (arrays *)base;
    move_all(self->locations, self->headings, base->load.count);
}

static void get_random(contender_state *base)
{
    const arrays *self = (arrays *)base;
    double sum = 0;
    for (uint32_t i = 0; i < base->load.count; i++)
        sum += self->locations[base->load.shuffled[i]].x;
    base->looked_up = sum;
}

static double sum_locations(contender_state *base)
{
    return sum_all(((arrays *)base)->locations, base->load.count);
}

const contender array_contender = {
    .open = open_arrays,
    .close = close_arrays,
    .operations = { [SPAWN_BULK] = spawn_bulk, [ITERATE] = iterate, [GET_RANDOM] = get_random },
    .sum_locations = sum_locations,
};
