#include "server/session/lag_compensation.h"

#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/session/state.h"
#include "server/spatial/host.h"

#include <math.h>

static bool add_buffer(rewind_history *self, const tw_component *component, error *problem)
{
    if (!array_push(&self->buffers, (rewind_buffer){ 0 }))
        return error_fail(problem, "out of memory");
    return rewind_buffer_init(&self->buffers.items[self->buffers.count - 1], component,
                              (uint32_t)self->max_lag_ticks + 2, problem);
}

bool rewind_init(session *self, error *problem)
{
    rewind_history *history = &self->history;
    const tw_component *position = self->game.position;
    history->max_lag_ticks =
        fmax((double)self->options.rewind_seconds * self->options.tick_rate, 1);
    history->oldest_tick = self->tick;
    for (uint32_t number = 0; number < ecs_component_count(self->world); number++) {
        const tw_component *each = ecs_component_at(self->world, number);
        if (!each->rewound)
            continue;
        if (position && !history->buffers.count && !add_buffer(history, position, problem))
            return false;
        if (each != position && !add_buffer(history, each, problem))
            return false;
    }
    return true;
}

void rewind_free(rewind_history *self)
{
    for (uint32_t i = 0; i < self->buffers.count; i++)
        rewind_buffer_free(&self->buffers.items[i]);
    array_free(&self->buffers);
}

typedef struct recording {
    session *host;
    rewind_buffer *values;
} recording;

static void record_chunk(tw_chunk *chunk)
{
    session *self = ((recording *)chunk->context)->host;
    rewind_buffer *values = ((recording *)chunk->context)->values;
    size_t size = values->component->size;
    const char *own = size ? tw_chunk_read(chunk, values->component) : "";
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity entity = chunk->entities[i];
        const void *position =
            self->game.position ? tw_component_get(self->world, entity, self->game.position) : NULL;
        self->out_of_memory |= !rewind_buffer_record(values, self->tick, entity, own + i * size) ||
                               (position && !rewind_buffer_record(&self->history.buffers.items[0],
                                                                  self->tick, entity, position));
    }
}

void rewind_record(session *self)
{
    rewind_history *history = &self->history;
    for (uint32_t i = 0; i < history->buffers.count; i++) {
        const tw_component *each = history->buffers.items[i].component;
        if (each->rewound)
            tw_each(self->world, .run = record_chunk,
                    .context = &(recording){ self, &history->buffers.items[i] },
                    .terms = TW_TERMS({ each, each->size ? TW_TERM_READ : TW_TERM_HAS }));
    }
    for (uint32_t i = 0; i < history->buffers.count; i++)
        rewind_buffer_end_tick(&history->buffers.items[i], self->tick);
}

void rewind_cut(session *self, tw_entity entity)
{
    for (uint32_t i = 0; i < self->history.buffers.count; i++)
        rewind_buffer_cut(&self->history.buffers.items[i], entity, self->tick);
}

/* An entity that is not a player, or has sent no input, sees the last tick. */
static rewind_time time_seen_by(const session *self, tw_entity player)
{
    const player_slot *slot = slots_by_player(&self->slots, player);
    double lag =
        slot && slot->current_input ? (double)slot->current_input->lag / INPUTS_LAG_PER_TICK : 1;
    double recorded = (double)(self->tick - self->history.oldest_tick);
    lag = fmax(fmin(lag, fmin(self->history.max_lag_ticks, recorded)), 1);
    return (rewind_time){ self->tick - (uint64_t)ceil(lag), ceil(lag) - lag };
}

bool tw_rewind_get(tw_world *world, tw_entity player, tw_entity entity,
                   const tw_component *component, void *value)
{
    const session *self = session_of(world, __func__);
    for (uint32_t i = 0; self && i < self->history.buffers.count; i++)
        if (self->history.buffers.items[i].component == component)
            return tw_component_has(world, entity, component) &&
                   rewind_buffer_read(&self->history.buffers.items[i], entity,
                                      time_seen_by(self, player), value);
    return self && ecs_fail(world, "tw_rewind_get needs a rewound component, which %s is not",
                            component ? component->name : "NULL");
}

/* A search for what lies within `radius` of a line, which for TW_RADIUS has no length. */
typedef struct rewind_search {
    tw_search given;
    leaf axes[3];
    uint32_t dimensions;
    double direction[3], length;
    tw_hit *hits;
    uint32_t count, capacity;
} rewind_search;

static void prepare_search(rewind_search *self, const session *host)
{
    self->dimensions = spatial_dimensions(spatial_of(host->world));
    for (uint32_t axis = 0; axis < self->dimensions; axis++) {
        tw_field field = description_field(host->game.position, axis);
        self->axes[axis] = leaf_make(&(tw_field){ .type = field.type });
        self->axes[axis].offset = field.offset;
        if (self->given.shape == TW_RAY)
            self->direction[axis] = self->given.to[axis] - self->given.at[axis];
        self->length = hypot(self->length, self->direction[axis]);
    }
    for (uint32_t axis = 0; self->length > 0 && axis < self->dimensions; axis++)
        self->direction[axis] /= self->length;
}

/* NaN for a miss. */
static double distance_to(const rewind_search *self, const void *before, const void *after,
                          double fraction)
{
    double offset[3], along = 0, aside = 0;
    for (uint32_t axis = 0; axis < self->dimensions; axis++) {
        double from, to;
        if (!leaf_read_real(&self->axes[axis], before, &from) ||
            !leaf_read_real(&self->axes[axis], after, &to))
            return NAN;
        offset[axis] = from + (to - from) * fraction - self->given.at[axis];
        along += offset[axis] * self->direction[axis];
    }
    along = along > self->length ? self->length : along > 0 ? along : 0;
    for (uint32_t axis = 0; axis < self->dimensions; axis++) {
        double part = offset[axis] - along * self->direction[axis];
        aside += part * part;
    }
    if (!(aside <= self->given.radius * self->given.radius))
        return NAN;
    return self->given.shape == TW_RAY ? along : sqrt(aside);
}

/* Keeps the nearest, in order. */
static void insert(rewind_search *self, tw_hit hit)
{
    uint32_t at = self->count < self->capacity ? self->count : self->capacity;
    for (; at > 0 && self->hits[at - 1].distance > hit.distance; at--)
        if (at < self->capacity)
            self->hits[at] = self->hits[at - 1];
    if (at < self->capacity)
        self->hits[at] = hit;
    self->count++;
}

static bool is_wanted(tw_world *world, const tw_search *given, tw_entity entity)
{
    return entity != given->except && tw_alive(world, entity) &&
           (!given->with || tw_component_has(world, entity, given->with)) &&
           (!given->without || !tw_component_has(world, entity, given->without));
}

uint32_t tw_rewind_search_sized(tw_world *world, tw_entity player, const tw_search *given,
                                size_t given_size, tw_hit *hits, uint32_t capacity)
{
    const session *self = session_of(world, "tw_rewind_search");
    if (!self)
        return 0;
    rewind_search found = { .hits = hits, .capacity = hits ? capacity : 0 };
    if (!description_upgrade(&found.given, sizeof found.given, given, given_size))
        return ecs_fail(world, "a search " DESCRIPTION_IS_TOO_NEW);
    if (!self->game.position || !self->history.buffers.count)
        return ecs_fail(world, "tw_rewind_search needs a position and a rewound component");
    if (found.given.shape != TW_RADIUS && found.given.shape != TW_RAY)
        return ecs_fail(world, "tw_rewind_search takes TW_RADIUS or TW_RAY");

    if (!spatial_check_shape(world, &found.given))
        return 0;

    prepare_search(&found, self);
    const rewind_buffer *positions = &self->history.buffers.items[0];
    rewind_time time = time_seen_by(self, player);
    for (uint32_t index = 0; index < positions->tracks.count; index++) {
        const track *each = &positions->tracks.items[index];
        if (!each->entity || each->since > time.tick)
            continue;
        double distance = distance_to(
            &found, rewind_buffer_value(positions, time.tick, index),
            rewind_buffer_value(positions, time.tick + (time.fraction > 0), index), time.fraction);
        if (!isnan(distance) && is_wanted(world, &found.given, each->entity))
            insert(&found, (tw_hit){ each->entity, distance });
    }
    return found.given.shape == TW_RAY && found.count > found.capacity ? found.capacity
                                                                       : found.count;
}
