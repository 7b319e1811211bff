#include "server/session/rewind/rewind_search.h"

#include "protocol/schema/description.h"
#include "server/spatial/host.h"

#include <math.h>

/* A search for what lies within `radius` of a line, which for TW_RADIUS has no length. */
typedef struct search {
    rewind_searcher *searcher;
    tw_world *world;
    const rewind_buffer *positions;
    rewind_time time;
    const tw_search *given;
    leaf axes[3];
    uint32_t dimensions;
    bvh_capsule capsule;
    double direction[3], length;
    bool out_of_memory;
} search;

void rewind_searcher_free(rewind_searcher *self)
{
    for (uint32_t i = 0; i < self->indexes.count; i++)
        bvh_free(&self->indexes.items[i].paths);
    array_free(&self->indexes);
    array_free(&self->hits);
}

static void prepare(search *self)
{
    const tw_search *given = self->given;
    self->dimensions = spatial_dimensions(spatial_of(self->world));
    self->capsule.radius = given->radius;
    for (uint32_t axis = 0; axis < self->dimensions; axis++) {
        tw_field field = description_field(self->positions->component, axis);
        self->axes[axis] = leaf_make(&(tw_field){ .type = field.type });
        self->axes[axis].offset = field.offset;
        self->capsule.from[axis] = given->at[axis];
        if (given->shape == TW_RAY)
            self->capsule.span[axis] = given->to[axis] - given->at[axis];
        self->length = hypot(self->length, self->capsule.span[axis]);
    }
    for (uint32_t axis = 0; self->length > 0 && axis < self->dimensions; axis++)
        self->direction[axis] = self->capsule.span[axis] / self->length;
}

/* False unless the track has a finite position on that tick. */
static bool read_position(const search *self, uint32_t index, uint64_t tick, double position[3])
{
    const track *each = &self->positions->tracks.items[index];
    if (!each->entity || each->since > tick)
        return false;
    const void *value = rewind_buffer_value(self->positions, tick, index);
    for (uint32_t axis = 0; axis < self->dimensions; axis++)
        if (!leaf_read_real(&self->axes[axis], value, &position[axis]))
            return false;
    return true;
}

/* An index stays right for as long as its frames are kept, because tracks only lose history. */
static bvh *find_or_build_index(search *self)
{
    const rewind_buffer *positions = self->positions;
    rewind_time time = self->time;
    if (!array_extend(&self->searcher->indexes, positions->frames.count))
        return NULL;
    rewind_index *index = &self->searcher->indexes.items[time.to % positions->frames.count];
    if (index->to == time.to && (index->from == time.from || time.from == time.to))
        return &index->paths;

    index->from = index->to = 0;
    if (!bvh_reset(&index->paths, positions->tracks.count))
        return NULL;
    for (uint32_t i = 0; i < positions->tracks.count; i++) {
        double start[3] = { 0 }, end[3] = { 0 };
        if (read_position(self, i, time.to, end))
            bvh_add(&index->paths, i, end,
                    time.from < time.to && read_position(self, i, time.from, start) ? start : end);
    }
    index->from = time.from;
    index->to = time.to;
    return &index->paths;
}

/* NaN for a miss. */
static double distance_to(const search *self, uint32_t index)
{
    double from[3], to[3], offset[3], along = 0, aside = 0;
    if (!read_position(self, index, self->time.from, from) ||
        !read_position(self, index, self->time.to, to))
        return NAN;
    for (uint32_t axis = 0; axis < self->dimensions; axis++) {
        offset[axis] =
            from[axis] + (to[axis] - from[axis]) * self->time.fraction - self->given->at[axis];
        along += offset[axis] * self->direction[axis];
    }
    along = along > self->length ? self->length : along > 0 ? along : 0;
    for (uint32_t axis = 0; axis < self->dimensions; axis++) {
        double part = offset[axis] - along * self->direction[axis];
        aside += part * part;
    }
    if (!(aside <= self->given->radius * self->given->radius))
        return NAN;
    return self->given->shape == TW_RAY ? along : sqrt(aside);
}

static bool is_wanted(tw_world *world, const tw_search *given, tw_entity entity)
{
    return entity != given->except && tw_alive(world, entity) &&
           (!given->with || tw_component_has(world, entity, given->with)) &&
           (!given->without || !tw_component_has(world, entity, given->without));
}

static void visit_track(void *context, uint32_t index)
{
    search *self = context;
    tw_hit hit = { self->positions->tracks.items[index].entity, distance_to(self, index) };
    if (!isnan(hit.distance) && is_wanted(self->world, self->given, hit.entity))
        self->out_of_memory |= !array_push(&self->searcher->hits, hit);
}

/* Ids break a tie, as in tw_spatial_search, so that the order follows from the world alone. */
static int compare_hits(const void *left, const void *right)
{
    const tw_hit *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->entity > b->entity) - (a->entity < b->entity);
}

bool rewind_search(rewind_searcher *self, tw_world *world, const rewind_buffer *positions,
                   rewind_time time, const tw_search *given)
{
    search state = { self, world, positions, time, .given = given };
    prepare(&state);
    self->hits.count = 0;
    bvh *paths = find_or_build_index(&state);
    if (!paths)
        return false;
    bvh_search(paths, &state.capsule, visit_track, &state);
    if (self->hits.count > 1)
        qsort(self->hits.items, self->hits.count, sizeof(tw_hit), compare_hits);
    return !state.out_of_memory;
}
