#include "server/session/calls/calls.h"

#include "server/calls/directory_call.h"
#include "server/ecs/host.h"

#include <inttypes.h>

/* Of calls that the host has yet to take. A service refuses far less, but only after the tick. */
enum { MAX_UNSENT_BYTES = 64 << 20 };

static const tw_field call_fields[] = {
    { TW_FIELD(tw_call, service) },
    { TW_FIELD(tw_call, idempotency_key) },
    { TW_FIELD(tw_call, run) },
    { TW_FIELD(tw_call, for_login) },
};
const tw_component tw_call_component = { TW_COMPONENT(tw_call, call_fields) };

/* A world that is being destroyed gets no reply, and its successor will use the same ids again. */
static bool can_be_answered(const session *self)
{
    return self->stop_reason == TW_STOP_NONE;
}

bool calls_begin(new_call *self, tw_world *world, const char *function, const char *service,
                 uint32_t keys)
{
    session *caller = session_of(world, function);
    if (!caller)
        return false;
    if (caller->stage < STAGE_START)
        return ecs_fail(world, "%s cannot be called in setup or migrate", function);
    if (caller->config.calls && caller->config.calls->bytes.count > MAX_UNSENT_BYTES)
        return ecs_fail(world, "%s: the game has made over %d MiB of calls in one tick", function,
                        MAX_UNSENT_BYTES >> 20);

    *self = (new_call){ caller, tw_entity_spawn(world, NULL), .record.run = caller->config.run,
                        .writer = &caller->call_writer };
    snprintf(self->record.service, sizeof self->record.service, "%s", service);
    /* At a reload, the old world's `stop` gives out the same ids as the new world. */
    snprintf(self->record.idempotency_key, sizeof self->record.idempotency_key,
             "%016" PRIx64 "%016" PRIx64, self->record.run + caller->reloads, self->entity);
    call_begin(self->writer, service, can_be_answered(caller) ? self->entity : 0, keys);
    return self->entity;
}

static void send_written(session *self)
{
    message item = control_as_message(&self->call_writer);
    item.kind = MESSAGE_CALL;
    self->out_of_memory |= self->call_writer.out_of_memory ||
                           (self->config.calls && !message_batch_add(self->config.calls, &item));
}

void calls_hand_off(session *self, const handoff *contents)
{
    call_begin(&self->call_writer, CHARACTER_SERVICE, 0, HANDOFF_KEYS);
    handoff_write(&self->call_writer, contents);
    send_written(self);
}

/* Nobody may be matched with a player who has stopped waiting. */
static void on_call_removed(const tw_notice *notice)
{
    session *self = notice->context;
    const tw_call *call = tw_get(notice->world, notice->entity, tw_call);
    if (notice->entity == self->answered_call || !can_be_answered(self) ||
        strncmp(call->service, DIRECTORY_SERVICE, sizeof call->service) != 0)
        return;
    call_begin(&self->call_writer, DIRECTORY_SERVICE, 0, 1);
    control_put_number_entry(&self->call_writer, "cancel", notice->entity);
    send_written(self);
}

bool calls_init(session *self)
{
    return !self->game.reply || tw_observe(self->world, .component = &tw_call_component,
                                           .on_remove = on_call_removed, .context = self);
}

tw_entity calls_send(new_call *self)
{
    session *caller = self->caller;
    send_written(caller);

    /* Without a `reply`, the entity only gives the call an id that is never used again. */
    if (caller->game.reply)
        tw_component_set(caller->world, self->entity, &tw_call_component, &self->record);
    else
        tw_despawn(caller->world, self->entity);
    return self->entity;
}
