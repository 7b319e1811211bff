#include "server/session/timers.h"

#include "server/ecs/host.h"
#include "server/session/callbacks.h"

#include <math.h>

#define MAX_SECONDS 1e10

/* The queue is rebuilt when it holds this many more entries than twice the timers. */
enum { QUEUE_SLACK = 64 };

/* Journals hold its hash, so its fields cannot change. */
typedef struct tw_timer {
    uint64_t due_tick, sequence;
    uint32_t tick_rate; /* at which `due_tick` was worked out; a reload may change the session's */
    uint32_t reserved;
} tw_timer;

static const tw_field timer_fields[] = {
    { TW_FIELD(tw_timer, due_tick) },
    { TW_FIELD(tw_timer, sequence) },
    { TW_FIELD(tw_timer, tick_rate) },
};
const tw_component tw_timer_component = { TW_COMPONENT(tw_timer, timer_fields) };

/* Rounds up, but not for the error in a product such as 0.1 * 30. */
static uint64_t ticks_in(const session *self, double seconds)
{
    return (uint64_t)ceil(fmin(seconds, MAX_SECONDS) * self->options.tick_rate - 1e-6);
}

static double seconds_left(const session *self, const tw_timer *timer)
{
    bool is_due = timer->due_tick <= self->tick || !timer->tick_rate;
    return is_due ? 0 : (double)(timer->due_tick - self->tick) / timer->tick_rate;
}

static void enqueue(session *self, tw_entity entity, const tw_timer *timer)
{
    self->out_of_memory |= !timer_queue_push(
        &self->timers, (queued_timer){ timer->due_tick, timer->sequence, entity });
    if (timer->sequence >= self->next_timer)
        self->next_timer = timer->sequence + 1;
}

static void on_timer_set(const tw_notice *notice)
{
    enqueue(notice->context, notice->entity, notice->value);
}

static void enqueue_chunk(tw_chunk *chunk)
{
    session *self = chunk->context;
    tw_timer *timers = tw_write(chunk, tw_timer);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (timers[i].tick_rate != self->options.tick_rate)
            timers[i].due_tick = self->tick + ticks_in(self, seconds_left(self, &timers[i]));
        timers[i].tick_rate = self->options.tick_rate;
        enqueue(self, chunk->entities[i], &timers[i]);
    }
}

static void rebuild_queue(session *self)
{
    self->timers.count = 0;
    tw_each(self->world, .run = enqueue_chunk, .terms = TW_TERMS(TW_WRITE(tw_timer)),
            .context = self);
}

bool timers_init(session *self)
{
    if (!self->game.timer)
        return true;
    rebuild_queue(self);
    return !self->out_of_memory && tw_observe(self->world, .component = &tw_timer_component,
                                              .on_set = on_timer_set, .context = self);
}

/* An operator may have moved it since it was queued. */
static void run_if_due(session *self, tw_entity entity)
{
    const tw_timer *timer = tw_get(self->world, entity, tw_timer);
    if (timer->due_tick > self->tick) {
        enqueue(self, entity, timer);
        return;
    }
    callbacks_timer(self, entity);
    if (tw_alive(self->world, entity))
        tw_despawn(self->world, entity);
}

void timers_run(session *self)
{
    tw_world *world = self->world;
    while (self->timers.count && self->timers.items[0].due_tick <= self->tick) {
        queued_timer due = timer_queue_pop(&self->timers);
        if (tw_has(world, due.entity, tw_timer))
            run_if_due(self, due.entity);
    }
    if (self->timers.count > QUEUE_SLACK &&
        self->timers.count - QUEUE_SLACK > 2 * tw_count(world, tw_timer))
        rebuild_queue(self);
}

static tw_timer new_timer(session *self, double seconds)
{
    uint64_t ticks = ticks_in(self, fmax(seconds, 0));
    return (tw_timer){ self->tick + (ticks ? ticks : 1), self->next_timer++,
                       .tick_rate = self->options.tick_rate };
}

void timers_attach(session *self, tw_entity entity, double seconds)
{
    tw_timer timer = new_timer(self, seconds);
    tw_component_set(self->world, entity, &tw_timer_component, &timer);
}

static session *session_with_timers(tw_world *world, const char *function)
{
    session *self = session_of(world, function);
    if (self && !self->game.timer)
        ecs_raise(world, "%s needs a game that has a `timer` callback", function);
    else if (self && self->stage < STAGE_START)
        ecs_raise(world, "%s cannot be called in setup or migrate", function);
    else
        return self;
    return NULL;
}

tw_entity tw_timer_start(tw_world *world, double seconds)
{
    session *self = session_with_timers(world, __func__);
    if (!self)
        return 0;
    if (isnan(seconds))
        return ecs_fail(world, "tw_timer_start was given a time that is not a number");
    tw_timer timer = new_timer(self, seconds);
    return tw_spawn(world, { &tw_timer_component, &timer });
}

double tw_timer_remaining(tw_world *world, tw_entity timer)
{
    const session *self = session_with_timers(world, __func__);
    return self && tw_has(world, timer, tw_timer)
               ? seconds_left(self, tw_get(world, timer, tw_timer))
               : 0;
}
