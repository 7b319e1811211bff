#include "tests/limits/bad_players.h"

#include "client_lib/connection/connection.h"
#include "common/cli/clock.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>

static const char *const reasons[PLAYER_NEVER_READS] = { "over the limit",
                                                         "more than 1000 messages" };

void bad_players_begin(bad_players *self, const char *scheme, const char *address)
{
    char url[64];
    error problem;
    snprintf(url, sizeof url, "%s%s", scheme, address);
    cr_assert(target_parse(&self->target, url, &problem) &&
              target_prepare(&self->target, &problem));
}

/* The flood's messages are of a type that the server skips, so only their rate is wrong. */
static void misbehave(size_t kind, connector *inside)
{
    static const uint8_t zeros[3 * WIRE_MAX_FROM_CLIENT];
    control_writer writer = { 0 };
    control_begin(&writer, "chatter", 0);
    message item = kind == PLAYER_FLOODS
                       ? control_as_message(&writer)
                       : (message){ MESSAGE_RELIABLE, .data = zeros, sizeof zeros };
    for (int i = 0; i < (kind == PLAYER_FLOODS ? 300 : 1); i++)
        cipher_send(&inside->keys.cipher, inside->active.peer, &item);
    inside->via->ops->flush(inside->via);
    control_writer_free(&writer);
}

static void step_player(bad_players *self, size_t kind)
{
    tw_client **client = &self->clients[kind];
    if (!*client)
        *client =
            target_connect(&self->target, &(tw_client_options){ .address = self->target.address });
    if (kind == PLAYER_NEVER_READS && tw_client_get_status(*client)->snapshots_received)
        return;
    uint32_t state = tw_client_poll(*client, clock_now_seconds());
    connector *inside = client_context(*client);
    if (state == TW_CONNECTED && kind != PLAYER_NEVER_READS && inside->active.peer)
        misbehave(kind, inside);
    if (state != TW_CLOSED)
        return;
    if (kind != PLAYER_NEVER_READS)
        self->told[kind] |= strstr(tw_client_error(*client), reasons[kind]) != NULL;
    tw_client_destroy(*client);
    *client = NULL;
}

void bad_players_step(bad_players *self)
{
    for (size_t kind = 0; kind < BAD_PLAYERS; kind++)
        step_player(self, kind);
}

bool bad_players_were_told(const bad_players *self)
{
    return self->told[PLAYER_SENDS_OVERSIZE] && self->told[PLAYER_FLOODS];
}

void bad_players_end(bad_players *self)
{
    for (size_t kind = 0; kind < BAD_PLAYERS; kind++)
        tw_client_destroy(self->clients[kind]);
    target_release(&self->target);
}
