#include "server/session/transfers/transfers.h"

#include "server/ecs/host.h"
#include "server/session/calls/calls.h"
#include "server/session/players/admission.h"
#include "server/session/players/players.h"
#include "server/session/transfers/character_json.h"
#include "server/session/transfers/characters.h"

/* The source. */

static bool may_travel(const session *self, tw_entity player, error *problem)
{
    const player_slot *slot = slots_by_player(&self->slots, player);
    if (!tw_has(self->world, player, tw_player) || (slot && slot->closing == CLOSE_EVICTED))
        return error_fail(problem, "a player has left the session");
    return !slot || !slot->logged_in ||
           features_have(slot->subscription.features, FEATURE_TRANSFERS) ||
           error_fail(problem, "a player's client is too old to follow a transfer");
}

static bool check_party(tw_world *world, const tw_entity *players, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (tw_alive(world, players[i]) && !tw_has(world, players[i], tw_player))
            return ecs_fail(world, "tw_transfer was given an entity that is not a player");
        for (uint32_t earlier = 0; earlier < i; earlier++)
            if (players[earlier] == players[i])
                return ecs_fail(world, "tw_transfer was given the same player twice");
    }
    return true;
}

static void write_transfer(new_call *call, const char *destination, const tw_entity *players,
                           uint32_t count)
{
    session *self = call->caller;
    error problem = { 0 };
    if (count > HANDOFF_MAX_PARTY)
        error_set(&problem, "a party can have up to %d players", HANDOFF_MAX_PARTY);
    else if (self->config.name && strcmp(destination, self->config.name) == 0)
        error_set(&problem, "the players are in the session %s already", destination);
    for (uint32_t i = 0; i < count && !*problem.text; i++)
        may_travel(self, players[i], &problem);

    handoff_player party[HANDOFF_MAX_PARTY];
    handoff contents = { HANDOFF_TRANSFER, .session = destination, problem.text, party };
    for (; contents.count < count && !*problem.text; contents.count++)
        party[contents.count] = characters_capture(self, players[contents.count]);
    handoff_write(call->writer, &contents);
    for (uint32_t i = 0; i < contents.count; i++)
        handoff_player_free(&party[i]);
}

tw_entity tw_transfer(tw_world *world, const char *session_name, const tw_entity *players,
                      uint32_t count)
{
    new_call call;
    if (!session_name || !players || !count)
        return ecs_fail(world, "tw_transfer needs a session's name, and at least one player");
    if ((count <= HANDOFF_MAX_PARTY && !check_party(world, players, count)) ||
        !calls_begin(&call, world, __func__, TRANSFER_SERVICE, HANDOFF_KEYS))
        return 0;
    write_transfer(&call, session_name, players, count);
    return calls_send(&call);
}

static void describe_login(const player_slot *slot, handoff_player *player)
{
    player->login = slot->login;
    player->transfers = slot->transfers;
    player->is_connected = slot->state != SLOT_AWAY;
    player->connection = slot->connection;
    player->transport = slot->transport;
    player->max_packet_size = slot->subscription.max_packet_size;
    player->verify = slot->subscription.verify;
    player->features = slot->subscription.features;
}

static handoff_player depart(session *self, tw_entity player, uint64_t transfer)
{
    player_slot *slot = slots_by_player(&self->slots, player);
    player_slot login = slot && slot->logged_in ? *slot : (player_slot){ 0 };
    handoff_player captured = { 0 };
    if (slot)
        slot->transfers = 0; /* the login goes on, so the host must not forget it */
    players_expel(self, player, TW_DEPART_TRANSFERRED, &captured);
    describe_login(&login, &captured);

    reserved_slot reserved = { transfer, captured.login, .connection = login.connection,
                               .is_connected = captured.is_connected };
    snprintf(reserved.id, sizeof reserved.id, "%s", captured.id ? captured.id : "");
    self->out_of_memory |= !array_push(&self->reserved_slots, reserved);
    return captured;
}

void transfers_depart(session *self, const handoff *contents)
{
    error problem = { 0 };
    if (contents->count > HANDOFF_MAX_PARTY)
        return;
    for (uint32_t i = 0; i < contents->count; i++)
        may_travel(self, contents->players[i].entity, &problem);

    handoff_player party[HANDOFF_MAX_PARTY];
    handoff answer = { HANDOFF_DEPARTED, contents->transfer, contents->session,
                       .error = problem.text, party };
    /* One player's `leave` may despawn another. */
    for (uint32_t i = 0; i < contents->count && !*problem.text; i++)
        if (tw_has(self->world, contents->players[i].entity, tw_player))
            party[answer.count++] = depart(self, contents->players[i].entity, contents->transfer);
    if (!self->out_of_memory) /* or a character might arrive empty */
        calls_hand_off(self, &answer);
    for (uint32_t i = 0; i < answer.count; i++)
        handoff_player_free(&party[i]);
}

void transfers_note_quit(session *self, uint32_t connection)
{
    for (uint32_t i = 0; i < self->reserved_slots.count; i++) {
        reserved_slot *reserved = &self->reserved_slots.items[i];
        reserved->has_quit |= reserved->is_connected && reserved->connection == connection;
    }
}

void transfers_settle(session *self, const handoff *contents)
{
    for (uint32_t i = 0; i < self->reserved_slots.count; i++) {
        const reserved_slot *reserved = &self->reserved_slots.items[i];
        if (reserved->transfer == contents->transfer && reserved->has_quit)
            calls_hand_off(
                self,
                &(handoff){ HANDOFF_QUIT, .session = contents->session,
                            .players = &(handoff_player){ reserved->id, .login = reserved->login },
                            .count = 1 });
    }
    transfers_cancel(self, contents);
}

/* The destination. */

static bool has_room(session *self, const handoff *party, error *problem)
{
    uint32_t wanted = 0, limit = self->options.max_players;
    const char *name = self->config.name ? self->config.name : "";
    for (uint32_t i = 0; i < party->count; i++) {
        const handoff_player *each = &party->players[i];
        tw_entity known = players_find(self, each->id);
        wanted += !slots_by_player(&self->slots, known);
        if (known && each->has_row && !characters_version(self, known))
            return error_fail(problem, "the session %s has another character for a player", name);
        if (!character_json_read(self, each->character, 0, problem))
            return false;
    }
    if (self->stage != STAGE_RUNNING)
        return error_fail(problem, "the session %s is ending", name);
    return session_slots_taken(self) + wanted <= limit ||
           error_fail(problem, "the session %s is full: it takes %u player%s", name, limit,
                      limit == 1 ? "" : "s");
}

void transfers_reserve(session *self, const handoff *contents)
{
    error problem = { 0 };
    bool is_reserved = has_room(self, contents, &problem);
    for (uint32_t i = 0; is_reserved && i < contents->count; i++)
        self->out_of_memory |=
            !array_push(&self->reserved_slots, (reserved_slot){ .transfer = contents->transfer });
    calls_hand_off(self, &(handoff){ HANDOFF_RESERVED, contents->transfer, .error = problem.text });
}

void transfers_cancel(session *self, const handoff *contents)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->reserved_slots.count; i++)
        if (self->reserved_slots.items[i].transfer != contents->transfer)
            self->reserved_slots.items[kept++] = self->reserved_slots.items[i];
    self->reserved_slots.count = kept;
}

/* The source keeps its reserved slots until they are settled, which tells it who has quit. */
void transfers_arrive(session *self, const handoff *contents)
{
    if (!self->config.name || strcmp(contents->session, self->config.name) != 0)
        transfers_cancel(self, contents);
    for (uint32_t i = 0; i < contents->count; i++)
        admission_handle_arrival(self, &contents->players[i], contents->session);
}

void transfers_quit(session *self, const handoff *contents)
{
    player_slot *slot = slots_by_player(&self->slots, players_find(self, contents->players->id));
    if (slot && slot->state == SLOT_AWAY && slot->login == contents->players->login)
        players_free_slot(self, slot, TW_DEPART_QUIT);
}
