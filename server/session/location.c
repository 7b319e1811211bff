#include "server/session/location.h"

#include "common/base/text.h"
#include "server/ecs/host.h"

#include <stdatomic.h>
#include <string.h>

static void fill_frame(location_frame *frame, const location_scope *scope)
{
    atomic_store_explicit(&frame->world, scope->world, memory_order_relaxed);
    frame->is_tick = scope->is_tick;
    frame->callback = scope->callback;
    frame->event = scope->event;
    frame->outer_observer = ecs_running_observer(scope->world);
    frame->has_player = scope->player_id;
    if (scope->player_id)
        memcpy(frame->player_id, scope->player_id, sizeof frame->player_id);
}

/* Scopes past the last frame are counted, and not recorded. */
void location_enter(location_stack *self, const location_scope *scope)
{
    if (!self)
        return;
    uint32_t depth = self->depth;
    if (depth < LOCATION_MAX_DEPTH)
        fill_frame(&self->frames[depth], scope);
    atomic_store_explicit(&self->depth, depth + 1, memory_order_release);
}

/* A reader that comes later sees what was changed before this. None does more than copy names. */
static void await_readers(const location_stack *self)
{
    while (self->readers)
        continue;
}

void location_leave(location_stack *self)
{
    if (!self)
        return;
    assert(self->depth);
    self->depth--;
    await_readers(self);
}

void location_forget_world(location_stack *self, const tw_world *world)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < LOCATION_MAX_DEPTH; i++)
        if (self->frames[i].world == world)
            self->frames[i].world = NULL;
    await_readers(self);
}

/* Reading. */

static void append_sized(location_text *out, const char *text, size_t size)
{
    size_t length = strlen(out->text);
    text_copy_printable(out->text + length, sizeof out->text - length, text, size);
}

static void append(location_text *out, const char *text)
{
    append_sized(out, text, strlen(text));
}

static void append_callback(location_text *out, const location_frame *frame)
{
    append(out, "in the callback ");
    append(out, frame->callback);
    if (frame->event) {
        append(out, ", for ");
        append(out, frame->event);
        append(out, frame->has_player ? " from" : " from the admin API");
    }
    if (frame->has_player) {
        append(out, frame->event ? " the player '" : ", for the player '");
        append_sized(out, frame->player_id, strnlen(frame->player_id, sizeof frame->player_id));
        append(out, "'");
    }
}

static void append_frame(location_text *out, const location_frame *frame, uint32_t job)
{
    const tw_world *world = frame->world;
    const char *observer = world ? ecs_running_observer(world) : NULL;
    const char *system = world ? ecs_running_system(world, job) : NULL;
    if (observer && observer != frame->outer_observer) {
        append(out, "in an observer of ");
        append(out, observer);
        append(out, ", ");
    }
    if (frame->callback) {
        append_callback(out, frame);
    } else if (system) {
        append(out, "in the system ");
        append(out, system);
    } else {
        append(out, frame->is_tick ? "in a tick but in no system" : "outside a tick");
    }
}

location_text location_describe(location_stack *self, uint32_t job)
{
    static const location_frame outside;
    location_text out = { "" };
    self->readers++;
    uint32_t depth = self->depth;
    depth = depth < LOCATION_MAX_DEPTH ? depth : LOCATION_MAX_DEPTH;
    append_frame(&out, depth ? &self->frames[depth - 1] : &outside, job);
    self->readers--;
    return out;
}

void location_find_player(const location_stack *self, char id[TW_MAX_PLAYER_ID])
{
    uint32_t depth = self->depth;
    for (uint32_t i = depth < LOCATION_MAX_DEPTH ? depth : LOCATION_MAX_DEPTH; i-- > 0;)
        if (self->frames[i].has_player)
            memcpy(id, self->frames[i].player_id, TW_MAX_PLAYER_ID);
}
