#include "server/session/rewind/lag_compensation.h"

#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/session/state.h"
#include "server/spatial/host.h"

#include <math.h>

static bool add_buffer(session *game_session, const tw_component *component, error *problem)
{
    rewind_history *self = &game_session->history;
    if (!array_push(&self->buffers, (rewind_buffer){ 0 }))
        return error_fail(problem, "out of memory");
    return rewind_buffer_init(&self->buffers.items[self->buffers.count - 1], component,
                              (uint32_t)self->max_lag_ticks + 1 + game_session->snapshot_interval,
                              problem);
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
        if (position && !history->buffers.count && !add_buffer(self, position, problem))
            return false;
        if (each != position && !add_buffer(self, each, problem))
            return false;
    }
    return true;
}

void rewind_free(rewind_history *self)
{
    for (uint32_t i = 0; i < self->buffers.count; i++)
        rewind_buffer_free(&self->buffers.items[i]);
    array_free(&self->buffers);
    rewind_searcher_free(&self->searcher);
}

typedef struct frame_writer {
    session *session;
    rewind_buffer *values;
} frame_writer;

static void record_chunk(tw_chunk *chunk)
{
    session *self = ((frame_writer *)chunk->context)->session;
    rewind_buffer *values = ((frame_writer *)chunk->context)->values;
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
                    .context = &(frame_writer){ self, &history->buffers.items[i] },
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
    rewind_time time = { self->tick - (uint64_t)ceil(lag), self->tick - (uint64_t)floor(lag),
                         ceil(lag) - lag };

    /* The player saw a blend of two snapshots, and nothing of the ticks between them. */
    uint64_t from = time.from - time.from % self->snapshot_interval;
    uint64_t to = session_snapshot_tick(self, time.to);
    if (from == to || from < self->history.oldest_tick || to >= self->tick)
        return time;
    return (rewind_time){ from, to,
                          ((double)(time.from - from) + time.fraction) / (double)(to - from) };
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

uint32_t tw_rewind_search_sized(tw_world *world, tw_entity player, const tw_search *given,
                                size_t given_size, tw_hit *hits, uint32_t capacity)
{
    session *self = session_of(world, "tw_rewind_search");
    if (!self)
        return 0;
    tw_search wanted;
    if (!description_upgrade(&wanted, sizeof wanted, given, given_size))
        return ecs_fail(world, "a search " DESCRIPTION_IS_TOO_NEW);
    if (!self->game.position || !self->history.buffers.count)
        return ecs_fail(world, "tw_rewind_search needs a position and a rewound component");
    if (wanted.shape != TW_RADIUS && wanted.shape != TW_RAY)
        return ecs_fail(world, "tw_rewind_search takes TW_RADIUS or TW_RAY");
    if (!spatial_check_shape(world, &wanted))
        return 0;

    rewind_searcher *searcher = &self->history.searcher;
    const rewind_buffer *positions = &self->history.buffers.items[0];
    if (!rewind_search(searcher, world, positions, time_seen_by(self, player), &wanted))
        return ecs_fail(world, "out of memory");
    uint32_t filled = 0;
    for (; hits && filled < capacity && filled < searcher->hits.count; filled++)
        hits[filled] = searcher->hits.items[filled];
    return wanted.shape == TW_RAY ? filled : searcher->hits.count;
}
