/* The searches that games make. */
#include "protocol/schema/description.h"
#include "server/spatial/index.h"

#include <float.h>
#include <math.h>

typedef struct search {
    tw_search given;
    const tw_world *world;
    const grid *points;
    const ecs_component *with, *without;
    double direction[3], length; /* of a ray */
    double from, until;          /* the distances that this pass accepts */
    tw_hit *hits;                /* when ranked, a heap with the farthest on top */
    uint32_t count, capacity;    /* an unordered shape counts past the capacity */
    bool must_repeat;            /* then even an unordered shape is ranked */
} search;

static double length_of(const double v[3])
{
    double squared = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    bool representable = squared > 1e-290 && squared < 1e290;
    return representable ? sqrt(squared) : hypot(hypot(v[0], v[1]), v[2]);
}

static void offset_of(const search *state, const grid_block *block, uint32_t slot, double offset[3])
{
    offset[0] = block->axes[0][slot] - state->given.at[0];
    offset[1] = block->axes[1][slot] - state->given.at[1];
    offset[2] = state->points->dimensions == 3 ? block->axes[2][slot] - state->given.at[2] : 0;
}

static double distance_to(const search *state, const grid_block *block, uint32_t slot)
{
    double offset[3];
    offset_of(state, block, slot, offset);
    return length_of(offset);
}

static inline bool is_wanted(const search *state, tw_entity entity)
{
    return entity != state->given.except &&
           (!state->with || ecs_value_of(state->world, entity, state->with)) &&
           (!state->without || !ecs_value_of(state->world, entity, state->without));
}

static bool is_nearer(tw_hit a, tw_hit b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.entity < b.entity);
}

static void replace_farthest(tw_hit *heap, size_t count, tw_hit hit)
{
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && is_nearer(heap[child], heap[child + 1]);
        if (!is_nearer(hit, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = hit;
}

static void push_hit(tw_hit *heap, uint32_t count, tw_hit hit)
{
    uint32_t at = count;
    for (; at > 0 && is_nearer(heap[(at - 1) / 2], hit); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = hit;
}

static void add_ranked(search *state, tw_hit hit)
{
    bool full = state->count == state->capacity;
    if ((full && !is_nearer(hit, state->hits[0])) || !is_wanted(state, hit.entity))
        return;
    if (full)
        replace_farthest(state->hits, state->count, hit);
    else
        push_hit(state->hits, state->count++, hit);
}

static void add_unordered(search *state, tw_hit hit)
{
    if (!is_wanted(state, hit.entity))
        return;
    if (!state->must_repeat) {
        if (state->count < state->capacity)
            state->hits[state->count] = hit;
    } else if (state->count < state->capacity) {
        push_hit(state->hits, state->count, hit);
    } else if (is_nearer(hit, state->hits[0])) {
        replace_farthest(state->hits, state->capacity, hit);
    }
    state->count++;
}

static void sort_ranked(search *state)
{
    uint32_t count = state->count < state->capacity ? state->count : state->capacity;
    for (; count > 1; count--) {
        tw_hit last = state->hits[count - 1];
        state->hits[count - 1] = state->hits[0];
        replace_farthest(state->hits, count - 1, last);
    }
}

static void visit_cell(void *context, const grid_block *block)
{
    for (uint32_t i = 0; i < block->count; i++)
        add_unordered(context, (tw_hit){ block->entities[i], distance_to(context, block, i) });
}

static void visit_box(void *context, const grid_block *block)
{
    search *state = context;
    const double *at = state->given.at;
    const double *to = state->given.to;
    for (uint32_t i = 0; i < block->count; i++) {
        bool inside = true;
        for (uint32_t axis = 0; axis < state->points->dimensions; axis++) {
            double value = block->axes[axis][i];
            inside &= (value >= at[axis] && value <= to[axis]) ||
                      (value >= to[axis] && value <= at[axis]);
        }
        if (inside)
            add_unordered(state, (tw_hit){ block->entities[i], distance_to(state, block, i) });
    }
}

static void visit_radius(void *context, const grid_block *block)
{
    search *state = context;
    for (uint32_t i = 0; i < block->count; i++) {
        tw_hit hit = { block->entities[i], distance_to(state, block, i) };
        if (hit.distance <= state->until)
            (state->given.shape == TW_NEAREST ? add_ranked : add_unordered)(state, hit);
    }
}

static void visit_ray(void *context, const grid_block *block)
{
    search *state = context;
    const double *direction = state->direction;
    for (uint32_t i = 0; i < block->count; i++) {
        double offset[3];
        offset_of(state, block, i, offset);
        double along =
            offset[0] * direction[0] + offset[1] * direction[1] + offset[2] * direction[2];
        along = along > state->length ? state->length : along > 0 ? along : 0;
        for (uint32_t axis = 0; axis < 3; axis++)
            offset[axis] -= along * direction[axis];
        if (along >= state->from && along < state->until &&
            length_of(offset) <= state->given.radius)
            add_ranked(state, (tw_hit){ block->entities[i], along });
    }
}

static grid_range range_between(const search *state, const double a[3], const double b[3],
                                double margin)
{
    double low[3] = { fmin(a[0], b[0]), fmin(a[1], b[1]), fmin(a[2], b[2]) };
    double high[3] = { fmax(a[0], b[0]), fmax(a[1], b[1]), fmax(a[2], b[2]) };
    return grid_range_of(state->points, low, high, margin);
}

static grid_range range_around(const search *state, double radius)
{
    return grid_range_of(state->points, state->given.at, state->given.at, radius);
}

static void search_radius(search *state, double radius)
{
    grid_range range = range_around(state, radius);
    state->count = 0;
    state->until = radius;
    grid_visit(state->points, &range, visit_radius, state);
}

/* Doubles the radius on each pass, so the last pass costs more than all earlier ones together. */
static void search_nearest(search *state)
{
    double limit = state->given.radius > 0 ? state->given.radius : INFINITY;
    double radius = state->points->cell_size;
    while (radius < limit) {
        grid_range range = range_around(state, radius);
        if (grid_prefers_full_scan(state->points, &range))
            break;
        search_radius(state, radius);
        if (state->count == state->capacity)
            return;
        radius *= 2;
    }
    search_radius(state, limit);
}

/* The cells around a segment of the ray. The margin covers the rounding of points along it. */
static grid_range range_along(const search *state, double from, double until)
{
    double ends[2][3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        ends[0][axis] = state->given.at[axis] + from * state->direction[axis];
        ends[1][axis] = state->given.at[axis] + until * state->direction[axis];
    }
    return range_between(state, ends[0], ends[1], state->given.radius + until * 1e-12 + DBL_MIN);
}

/* Searches a segment at a time, so that early hits end the search. Once that has cost as much as
 * scanning every cell, the rest of the ray is one segment. */
static void search_ray(search *state)
{
    double stride = 2 * fmax(state->points->cell_size, state->given.radius);
    uint32_t max_segments = state->points->cell_mask / 16;
    for (uint32_t segments = 0; state->until <= state->length && state->count < state->capacity;
         segments++) {
        state->from = state->until;
        state->until = segments < max_segments ? state->from + stride : INFINITY;
        grid_range range = range_along(state, state->from, fmin(state->until, state->length));
        grid_visit(state->points, &range, visit_ray, state);
    }
}

static bool prepare_ray(tw_world *world, search *state)
{
    double *direction = state->direction;
    for (uint32_t axis = 0; axis < 3; axis++)
        direction[axis] = state->given.to[axis] - state->given.at[axis];
    state->length = length_of(direction);
    for (uint32_t axis = 0; axis < 3 && state->length > 0; axis++)
        direction[axis] /= state->length;
    return isfinite(state->length) || ecs_fail(world, "cannot search: the ray has no end");
}

bool spatial_check_shape(tw_world *world, const tw_search *given)
{
    if (given->shape > TW_RAY)
        return ecs_fail(world, "cannot search: the shape is unknown");
    if (given->shape == TW_RADIUS && (given->to[0] != 0 || given->to[1] != 0 || given->to[2] != 0))
        return ecs_fail(world, "cannot search: .to needs a .shape of TW_RAY or TW_BOX");
    return given->radius >= 0 || ecs_fail(world, "cannot search: the radius is negative or NaN");
}

static bool check(tw_world *world, search *state)
{
    tw_search *given = &state->given;
    if (!spatial_check_shape(world, given))
        return false;
    if (state->points->dimensions == 2)
        given->at[2] = given->to[2] = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        if (isnan(given->at[axis]) || isnan(given->to[axis]) ||
            (isinf(given->at[axis]) && given->shape != TW_BOX))
            return ecs_fail(world, "cannot search: a coordinate is NaN or infinite");

    if (given->with)
        state->with = ecs_require_component(world, "search with", given->with);
    if (given->without)
        state->without = ecs_require_component(world, "search without", given->without);
    return !state->with == !given->with && !state->without == !given->without &&
           (given->shape != TW_RAY || prepare_ray(world, state));
}

static void run(search *state)
{
    const tw_search *given = &state->given;
    if (given->shape == TW_RADIUS) {
        search_radius(state, given->radius);
    } else if (given->shape == TW_BOX) {
        grid_range range = range_between(state, given->at, given->to, 0);
        grid_visit(state->points, &range, visit_box, state);
    } else if (given->shape == TW_CELL) {
        grid_key key = grid_key_of(state->points, given->at);
        grid_visit_cell(state->points, grid_slot(state->points, &key), visit_cell, state);
    } else if (state->capacity) {
        (given->shape == TW_NEAREST ? search_nearest : search_ray)(state);
    }
    if (state->must_repeat || given->shape == TW_NEAREST || given->shape == TW_RAY)
        sort_ranked(state);
}

uint32_t tw_spatial_search_sized(tw_world *world, const tw_search *given, size_t given_size,
                                 tw_hit *hits, uint32_t capacity)
{
    spatial_index *index = spatial_of(world);
    if (!index)
        return ecs_fail(world, "cannot search: the world has no spatial index");
    search state = {
        .world = world,
        .points = &index->points,
        .hits = hits,
        .capacity = hits ? capacity : 0,
        .must_repeat = index->must_repeat && hits && capacity,
    };
    if (!description_upgrade(&state.given, sizeof state.given, given, given_size))
        return ecs_fail(world, "a search " DESCRIPTION_IS_TOO_NEW);
    if (!check(world, &state))
        return 0;
    if (!ecs_in_parallel(world))
        spatial_catch_up(index);
    run(&state);
    return state.count;
}
