#include "server/session/admission.h"

#include "protocol/codec/welcome.h"
#include "server/ecs/host.h"
#include "server/session/callbacks.h"
#include "server/session/departures.h"
#include "server/session/players.h"
#include "server/session/waiting_logins.h"

enum { READY_SECONDS = 10 };

static const error REPLACED = { "the player has logged in from somewhere else", TW_CAUSE_REPLACED };
static const error MOVED = { "the client has resumed on another connection", TW_CAUSE_REPLACED };

/* The reason by which `admit` asks to wait. Only its address counts. */
static const char WAITS[] = "the game could not check the login";

static bool may_resume(const player_slot *slot, const join_request *request, error *refusal)
{
    if (slot && slot->closing == CLOSE_EVICTED)
        return error_fail_as(refusal, slot->reason.cause, "%s", slot->reason.text);
    if (slot && slot->login && slot->login != request->login)
        return error_fail_as(refusal, REPLACED.cause, "%s", REPLACED.text);
    return (slot && slot->resumable) ||
           error_fail_as(refusal, TW_CAUSE_UNREACHABLE, "the player's seat is no longer held");
}

static bool may_log_in(session *self, const tw_player *who, error *refusal)
{
    uint32_t limit = self->options.max_players;
    if (!slots_by_player(&self->slots, players_find(self, who->id)) &&
        self->slots.all.count >= limit)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session is full: it takes %u player%s", limit,
                             limit == 1 ? "" : "s");
    const char *reason = callbacks_admit(self, who);
    if (reason != WAITS)
        self->awaited_call = 0;
    return !reason || error_fail_as(refusal, TW_CAUSE_REFUSED, "%s", reason);
}

/* The newer connection wins, so a player need not wait for the server to notice that the old one is
 * dead. */
static void close_previous_connection(session *self, player_slot *slot, const join_request *request)
{
    if (slot->state == SLOT_AWAY)
        return;
    session_send_close(self, MESSAGE_CLOSE, slot->connection,
                       request->resuming ? &MOVED : &REPLACED);
    slots_disconnect(&self->slots, slot, self->replicator);
    players_mark_away(self, slot->player);
}

static void connect_slot(session *self, player_slot *slot, uint32_t connection,
                         const join_request *request)
{
    close_previous_connection(self, slot, request);
    self->out_of_memory |= !slots_connect(&self->slots, slot, connection);
    if (!request->resuming) {
        slot_reset_streams(slot);
        payload_queue_free(&slot->payloads);
    }
    if (slot->closing != CLOSE_EVICTED)
        slot->closing = CLOSE_NONE;
    slot->login = request->login;
    slot->logged_in = slot->resumable = true;
    slot->resumed = request->resuming;
    slot->transport = request->transport;
    slot->subscription.connection = connection;
    slot->subscription.player = slot->player;
    slot->subscription.max_packet_size = request->max_packet_size;
    slot->subscription.verify = request->verify;
    slot->subscription.features = request->features;
}

static bool admit(session *self, uint32_t connection, const join_request *request, error *refusal)
{
    tw_player who = { 0 };
    memcpy(who.name, request->name, sizeof who.name);
    memcpy(who.id, request->id, sizeof who.id);
    memcpy(who.data, request->data, sizeof who.data);
    if (!request->resuming && !may_log_in(self, &who, refusal))
        return false;
    /* Before tw_player is renewed, so that the game sees the ticket of the login that ends. */
    if (!request->resuming)
        departures_end_login(self, players_find(self, who.id), TW_DEPART_REPLACED);

    tw_entity known = players_find(self, who.id);
    player_slot *slot = slots_by_player(&self->slots, known);
    if (request->resuming && !may_resume(slot, request, refusal))
        return false;
    tw_entity player = known ? known : players_spawn(self, &who);
    if (!player)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session has no room for another entity");
    if (!slot && !(slot = slots_add(&self->slots, player))) {
        self->out_of_memory = true;
        return error_fail(refusal, SESSION_OUT_OF_MEMORY);
    }

    if (known && !request->resuming)
        tw_component_set(self->world, player, &tw_player_component, &who);
    if (!request->resuming)
        players_write_profile(self, player, who.name);
    self->logins++;
    connect_slot(self, slot, connection, request);
    if (known)
        players_mark_back(self, player);
    else
        CALL_PLAYER(self, join, player);
    return true;
}

static void try_login(session *self, waiting_login *login, const tw_reply *reply)
{
    const login_details *details = &login->request.details;
    error refusal;
    self->login = &(tw_login){ details->client_version, details->token, reply };
    self->awaited_call = 0;
    bool admitted = admit(self, login->connection, &login->request, &refusal);
    self->login = NULL;
    login->call = self->awaited_call;
    if (!admitted && login->call)
        self->out_of_memory |= !waiting_logins_add(self, login);
    else if (!admitted)
        session_send_close(self, MESSAGE_CLOSE, login->connection, &refusal);
}

void admission_handle_open(session *self, const message *open)
{
    waiting_login login = { open->connection, .first_tick = self->tick };
    error refusal;
    if (join_read(open, &login.request, &refusal))
        try_login(self, &login, NULL);
    else
        session_send_close(self, MESSAGE_CLOSE, open->connection, &refusal);
}

bool admission_handle_reply(session *self, const tw_reply *reply)
{
    bool was_awaited = false;
    for (waiting_login *login; (login = waiting_logins_take(self, reply->call)); free(login)) {
        was_awaited = true;
        try_login(self, login, reply);
    }
    return was_awaited;
}

const tw_login *tw_login_get(tw_world *world)
{
    const session *self = session_of(world, __func__);
    if (self && !self->login)
        ecs_raise(world, "tw_login_get is for admit, join and back");
    return self ? self->login : NULL;
}

const char *tw_admit_after(tw_world *world, tw_entity call)
{
    const tw_login *login = tw_login_get(world);
    session *self = ecs_host(world);
    if (login && login->reply && login->reply->call == call)
        ecs_raise(world, "tw_admit_after was given a call that has had its reply");
    else if (login)
        self->awaited_call = call;
    return WAITS;
}

void admission_send_welcome(session *self, player_slot *slot)
{
    welcome contents = { .player = slot->player,
                         .tick = tw_world_tick(self->world),
                         .schema_id = self->schema_id,
                         .grace_ms = (uint32_t)(self->options.grace_seconds * 1000),
                         .epoch = slot->epoch,
                         .features = slot->subscription.features,
                         .snapshot_interval = self->snapshot_interval };
    welcome_write(&self->writer, &contents, &self->schema);
    session_send_written(self, slot->connection);

    slot->state = SLOT_WELCOMED;
    slot->deadline_tick = self->tick + (uint64_t)READY_SECONDS * self->options.tick_rate;
    slot->subscription.welcome_tick = contents.tick;
    slot->subscription.welcome_size = self->writer.bytes.count;
}
