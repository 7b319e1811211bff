#include "server/session/players/entry.h"

#include "common/base/little_endian.h"
#include "protocol/codec/welcome.h"
#include "server/session/callbacks.h"
#include "server/session/players/departures.h"
#include "server/session/players/players.h"
#include "server/session/transfers/character_json.h"
#include "server/session/transfers/characters.h"

enum { READY_SECONDS = 10 };

static const error MOVED = { "the client has resumed on another connection", TW_CAUSE_REPLACED };

static bool may_resume(const player_slot *slot, const join_request *request, error *refusal)
{
    if (slot && slot->closing == CLOSE_EVICTED)
        return error_fail_as(refusal, slot->reason.cause, "%s", slot->reason.text);
    if (slot && slot->login && slot->login != request->login)
        return error_fail_as(refusal, PLAYER_REPLACED.cause, "%s", PLAYER_REPLACED.text);
    return (slot && slot->resumable) ||
           error_fail_as(refusal, TW_CAUSE_UNREACHABLE, "the player's seat is no longer held");
}

/* The newer connection wins, so a player need not wait for the server to notice that the old one is
 * dead. */
static void close_previous_connection(session *self, player_slot *slot, const join_request *request)
{
    if (slot->state == SLOT_AWAY)
        return;
    session_send_close(self, MESSAGE_CLOSE, slot->connection,
                       request->resuming ? &MOVED : &PLAYER_REPLACED);
    slots_disconnect(&self->slots, slot, self->replicator);
    players_mark_away(self, slot->player);
}

static void connect_slot(session *self, player_slot *slot, uint32_t connection,
                         const join_request *request, bool is_away)
{
    close_previous_connection(self, slot, request);
    self->out_of_memory |= !is_away && !slots_connect(&self->slots, slot, connection);
    if (!request->resuming) {
        slot_reset_streams(slot);
        payload_queue_free(&slot->payloads);
    }
    if (slot->closing != CLOSE_EVICTED)
        slot->closing = CLOSE_NONE;
    slot->login = request->login;
    slot->logged_in = slot->resumable = !is_away || request->login;
    slot->transport = request->transport;
    slot->subscription.connection = connection;
    slot->subscription.player = slot->player;
    slot->subscription.max_packet_size = request->max_packet_size;
    slot->subscription.verify = request->verify;
    slot->subscription.features = request->features;
}

tw_player entry_identity(const join_request *request)
{
    tw_player who = { 0 };
    memcpy(who.name, request->name, sizeof who.name);
    memcpy(who.id, request->id, sizeof who.id);
    memcpy(who.data, request->data, sizeof who.data);
    return who;
}

static tw_entity spawn_player(session *self, const tw_player *who, const char *character,
                              error *refusal)
{
    if (!character_json_read(self, character, 0, refusal)) {
        session_log(self, SESSION_WARNING, refusal->text);
        return error_with_cause(refusal, TW_CAUSE_REFUSED);
    }
    tw_entity player = players_spawn(self, who);
    if (player && character_json_read(self, character, player, refusal))
        return player;
    if (player)
        players_drop(self, player);
    else
        error_set(refusal, "the session has no room for another entity");
    return error_with_cause(refusal, TW_CAUSE_UNAVAILABLE);
}

static void take_slot(session *self, player_slot *slot, const entrant *client)
{
    self->logins++;
    if (!client->request->resuming)
        slot->transfers = client->transfers;
    connect_slot(self, slot, client->connection, client->request, client->is_away);
}

bool entry_complete(session *self, const entrant *client, error *refusal)
{
    const join_request *request = client->request;
    tw_player who = entry_identity(request);
    /* Before tw_player is renewed, so that the game sees the ticket of the login that ends. */
    if (!request->resuming)
        departures_end_login(self, players_find(self, who.id), TW_DEPART_REPLACED);

    tw_entity known = players_find(self, who.id);
    player_slot *slot = slots_by_player(&self->slots, known);
    if (request->resuming && !may_resume(slot, request, refusal))
        return false;
    tw_entity player =
        known ? known
              : spawn_player(self, &who, client->character ? client->character : "", refusal);
    if (!player)
        return false;
    if (!slot && !(slot = slots_add(&self->slots, player))) {
        self->out_of_memory = true;
        return error_fail(refusal, SESSION_OUT_OF_MEMORY);
    }

    if (known && !request->resuming)
        tw_component_set(self->world, player, &tw_player_component, &who);
    if (!request->resuming)
        players_write_profile(self, player, who.name);
    if (client->version)
        tw_set(self->world, player, tw_character, client->version);
    take_slot(self, slot, client);
    if (!known)
        CALL_PLAYER(self, join, player);
    else if (!client->is_away)
        players_mark_back(self, player);
    if (client->is_away)
        players_disconnect(self, slot);
    return true;
}

static void send_generation(session *self, const player_slot *slot)
{
    uint8_t number[4];
    le_store_32(number, slot->transfers);
    self->out_of_memory |= !message_batch_add(
        self->outbox, &(message){ MESSAGE_GENERATION, slot->connection, 0, number, sizeof number });
}

void entry_send_welcome(session *self, player_slot *slot)
{
    if (slot->transfers)
        send_generation(self, slot);
    session_send_welcome(self, &slot->subscription,
                         &(welcome){ .tick = tw_world_tick(self->world),
                                     .epoch = slot->epoch,
                                     .transfers = slot->transfers });
    slot->state = SLOT_WELCOMED;
    slot->deadline_tick = self->tick + (uint64_t)READY_SECONDS * self->options.tick_rate;
}
