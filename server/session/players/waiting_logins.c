#include "server/session/players/waiting_logins.h"

#include "protocol/wire/handshake.h"
#include "server/session/calls/calls.h"

enum { MAX_WAIT_S = 120 };

bool waiting_logins_add(session *self, const waiting_login *login, const tw_reply *reply)
{
    if (reply)
        reply_write(&self->writer, reply);
    size_t size = reply ? self->writer.bytes.count : 0;
    waiting_login *copy = reply && self->writer.out_of_memory ? NULL : malloc(sizeof *copy + size);
    if (copy && array_push(&self->waiting_logins, copy)) {
        *copy = *login;
        copy->reply_size = size;
        if (reply) {
            memcpy(copy->reply, self->writer.bytes.items, size);
            snprintf(copy->idempotency_key, sizeof copy->idempotency_key, "%s",
                     reply->idempotency_key);
        }
        if (self->game.reply && tw_has(self->world, login->call, tw_call))
            tw_get_mut(self->world, login->call, tw_call)->for_login = true;
        return true;
    }
    free(copy);
    return false;
}

static waiting_login *take_at(session *self, uint32_t index)
{
    waiting_login **logins = self->waiting_logins.items, *taken = logins[index];
    memmove(&logins[index], &logins[index + 1],
            (--self->waiting_logins.count - index) * sizeof(waiting_login *));
    return taken;
}

waiting_login *waiting_logins_take(session *self, tw_entity call)
{
    for (uint32_t i = 0; i < self->waiting_logins.count; i++)
        if (self->waiting_logins.items[i]->call == call)
            return take_at(self, i);
    return NULL;
}

waiting_login *waiting_logins_take_claiming(session *self, uint32_t connection)
{
    for (uint32_t i = 0; i < self->waiting_logins.count; i++) {
        const waiting_login *login = self->waiting_logins.items[i];
        if (!login->call && login->connection == connection)
            return take_at(self, i);
    }
    return NULL;
}

void waiting_logins_forget(session *self, uint32_t connection)
{
    for (uint32_t i = self->waiting_logins.count; i-- > 0;)
        if (self->waiting_logins.items[i]->connection == connection)
            free(take_at(self, i));
}

void waiting_logins_check(session *self)
{
    static const error TOO_LONG = { "the game took too long to check the login",
                                    TW_CAUSE_UNAVAILABLE };
    uint32_t rate = self->options.tick_rate, half_second = (rate + 1) / 2;
    for (uint32_t i = self->waiting_logins.count; i-- > 0;) {
        const waiting_login *login = self->waiting_logins.items[i];
        uint64_t waited = self->tick - login->first_tick;
        if (waited >= (uint64_t)MAX_WAIT_S * rate) {
            session_send_close(self, MESSAGE_CLOSE, login->connection, &TOO_LONG);
            free(take_at(self, i));
        } else if (waited && waited % half_second == 0) {
            waiting_write(&self->writer, login->call ? "the game is checking the login"
                                                     : "the character is being loaded");
            session_send_written(self, login->connection);
        }
    }
}

void waiting_logins_clear(session *self, const error *reason)
{
    for (uint32_t i = 0; i < self->waiting_logins.count; i++) {
        if (reason)
            session_send_close(self, MESSAGE_CLOSE, self->waiting_logins.items[i]->connection,
                               reason);
        free(self->waiting_logins.items[i]);
    }
    array_free(&self->waiting_logins);
}
