#include "server/session/calls/replies.h"

#include "server/session/callbacks.h"
#include "server/session/calls/calls.h"
#include "server/session/players/admission.h"

static void log_failure(session *self, const tw_reply *reply)
{
    error line;
    error_set(&line, "a call failed: %s", reply->error);
    session_log(self, SESSION_WARNING, line.text);
}

static void deliver(session *self, tw_reply reply)
{
    tw_world *world = self->world;
    bool is_open = self->game.reply && tw_has(world, reply.call, tw_call);
    tw_call record = { 0 };
    if (is_open)
        record = *tw_get(world, reply.call, tw_call);
    record.idempotency_key[TW_MAX_NAME] = '\0'; /* the game can write it */
    reply.idempotency_key = record.idempotency_key;

    self->answered_call = reply.call;
    bool was_awaited = admission_handle_reply(self, &reply);
    if (is_open && !record.for_login)
        callbacks_reply(self, &reply);
    else if (reply.outcome != TW_SUCCEEDED && (was_awaited || !self->game.reply))
        log_failure(self, &reply);
    if (is_open && tw_alive(world, reply.call))
        tw_despawn(world, reply.call);
}

void replies_handle(session *self, const message *item)
{
    control_message parsed;
    tw_reply reply;
    if (control_parse(&parsed, item->data, item->size, &(error){ 0 })) {
        if (reply_read(&parsed, &reply))
            deliver(self, reply);
        control_free(&parsed);
    }
    self->out_of_memory |= parsed.out_of_memory;
}

typedef struct restored_calls {
    session *session;
    ARRAY(tw_entity) calls;
} restored_calls;

static void list_restored(tw_chunk *chunk)
{
    restored_calls *found = chunk->context;
    const tw_call *calls = tw_read(chunk, tw_call);
    for (uint32_t i = 0; i < chunk->count; i++)
        if (calls[i].run != found->session->config.run)
            found->session->out_of_memory |= !array_push(&found->calls, chunk->entities[i]);
}

void replies_give_up_restored(session *self)
{
    if (!self->game.reply || self->config.dry_run)
        return;
    restored_calls found = { .session = self };
    tw_each(self->world, .run = list_restored, .terms = TW_TERMS(TW_READ(tw_call)),
            .context = &found);
    for (uint32_t i = 0; i < found.calls.count; i++) {
        tw_reply reply = { found.calls.items[i], TW_OUTCOME_UNKNOWN, .body = "",
                           .error = "the session was restarted before the reply came" };
        deliver(self, reply);
    }
    array_free(&found.calls);
}
