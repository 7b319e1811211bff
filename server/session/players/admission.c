#include "server/session/players/admission.h"

#include "server/ecs/host.h"
#include "server/session/callbacks.h"
#include "server/session/calls/calls.h"
#include "server/session/players/entry.h"
#include "server/session/players/players.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/transfers/characters.h"

static const error IN_TRANSIT = { "the player is on the way to another session",
                                  TW_CAUSE_UNAVAILABLE };

/* The reason by which `admit` asks to wait. Only its address counts. */
static const char WAITS[] = "the game could not check the login";

static bool has_free_slot(const session *self, const char *id, error *refusal)
{
    uint32_t limit = self->options.max_players;
    return slots_by_player(&self->slots, players_find(self, id)) ||
           session_slots_taken(self) < limit ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE, "the session is full: it takes %u player%s",
                         limit, limit == 1 ? "" : "s");
}

/* A replay may lack the token that the game judged, so the verdict on one is recorded. */
static const char *ask_game(session *self, const tw_player *who)
{
    const char *reason = callbacks_admit(self, who), *token = self->login->token;
    bool was_admitted = *token && steps_observe(&self->steps, ITEM_VERDICT, 0, !reason);
    if (!steps_token_is_hidden(&self->steps, token))
        return reason;
    return was_admitted ? NULL : reason ? reason : "the login was refused";
}

static bool may_log_in(session *self, const tw_player *who, error *refusal)
{
    if (!has_free_slot(self, who->id, refusal))
        return false;
    const char *reason = ask_game(self, who);
    if (reason != WAITS)
        self->awaited_call = 0;
    return !reason || error_fail_as(refusal, TW_CAUSE_REFUSED, "%s", reason);
}

/* Logins and resumes. */

static bool needs_claim(const session *self, const char *id)
{
    return characters_last(self, id) && !characters_version(self, players_find(self, id));
}

static void claim(session *self, waiting_login *login, const tw_reply *reply)
{
    handoff_player wanted = { login->request.id, .connection = login->connection };
    calls_hand_off(self, &(handoff){ HANDOFF_CLAIM, .players = &wanted, .count = 1 });
    self->out_of_memory |= !waiting_logins_add(self, login, reply);
}

static bool log_in(session *self, waiting_login *login, const tw_reply *reply, error *refusal)
{
    const join_request *request = &login->request;
    tw_player who = entry_identity(request);
    self->awaited_call = 0;
    bool is_accepted = request->resuming || may_log_in(self, &who, refusal);
    login->call = self->awaited_call;
    if (!is_accepted && login->call)
        self->out_of_memory |= !waiting_logins_add(self, login, NULL);
    else if (is_accepted && !request->resuming && needs_claim(self, who.id))
        claim(self, login, reply);
    else
        return is_accepted &&
               entry_complete(self, &(entrant){ request, .connection = login->connection },
                              refusal);
    return true;
}

/* A session that was handed over from another daemon has the player's slot from its save, but not
 * the login. That was admitted once, and its client must start afresh, as after a transfer. */
static bool follows_session(const session *self, const join_request *request)
{
    const player_slot *slot = slots_by_player(&self->slots, players_find(self, request->id));
    return request->next_transfer && slot && !slot->logged_in && !slot->login;
}

static bool take_over(session *self, waiting_login *login, error *refusal)
{
    login->request.resuming = false;
    entrant client = { &login->request, login->connection,
                       .transfers = login->request.next_transfer };
    return entry_complete(self, &client, refusal);
}

static void try_login(session *self, waiting_login *login, const tw_reply *reply)
{
    const login_details *details = &login->request.details;
    error refusal;
    bool follows = follows_session(self, &login->request);
    self->login = &(tw_login){ details->client_version, details->token, reply, .from = "",
                               .resumed = login->request.resuming && !follows };
    if (follows ? !take_over(self, login, &refusal) : !log_in(self, login, reply, &refusal))
        session_send_close(self, MESSAGE_CLOSE, login->connection, &refusal);
    self->login = NULL;
}

static bool is_in_transit(const session *self, const join_request *request)
{
    for (uint32_t i = 0; request->resuming && i < self->reserved_slots.count; i++)
        if (self->reserved_slots.items[i].login == request->login)
            return true;
    return false;
}

void admission_handle_open(session *self, const message *open)
{
    waiting_login login = { open->connection, .first_tick = self->tick };
    error refusal;
    if (!join_read(open, &login.request, &refusal))
        session_send_close(self, MESSAGE_CLOSE, open->connection, &refusal);
    else if (is_in_transit(self, &login.request))
        session_send_close(self, MESSAGE_LOST, open->connection, &IN_TRANSIT);
    else
        try_login(self, &login, NULL);
}

static bool enter_claimed(session *self, const waiting_login *login, const handoff *claimed,
                          error *refusal)
{
    if (*claimed->error)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE, "%s", claimed->error);
    entrant client = { &login->request, login->connection, .character = claimed->players->character,
                       .version = claimed->players->version };
    return has_free_slot(self, login->request.id, refusal) &&
           entry_complete(self, &client, refusal);
}

static bool finish_claimed_login(session *self, const waiting_login *login, const handoff *claimed)
{
    control_message parsed;
    tw_reply reply;
    error refusal;
    bool is_parsed =
        login->reply_size && control_parse(&parsed, login->reply, login->reply_size, &refusal);
    bool has_reply = is_parsed && reply_read(&parsed, &reply);
    self->out_of_memory |= login->reply_size && !has_reply;
    reply.idempotency_key = login->idempotency_key;

    const login_details *details = &login->request.details;
    self->login = &(tw_login){ details->client_version, details->token, has_reply ? &reply : NULL,
                               .from = "" };
    bool is_refused = !self->out_of_memory && !enter_claimed(self, login, claimed, &refusal);
    if (is_refused)
        session_send_close(self, MESSAGE_CLOSE, login->connection, &refusal);
    self->login = NULL;
    if (is_parsed)
        control_free(&parsed);
    return !is_refused;
}

/* A row that is not used is given back, since a guest's would otherwise never expire. */
void admission_handle_claim(session *self, const handoff *claimed)
{
    const handoff_player *player = claimed->players;
    waiting_login *login = waiting_logins_take_claiming(self, (uint32_t)player->connection);
    bool is_used = login && finish_claimed_login(self, login, claimed);
    handoff_player unused = { player->id, .version = player->version };
    if (!is_used && !*claimed->error)
        calls_hand_off(self, &(handoff){ HANDOFF_LEFT, .players = &unused, .count = 1 });
    free(login);
}

/* Transfers. */

static void read_request(const handoff_player *player, join_request *request)
{
    *request = (join_request){ .login = player->login,
                               .verify = player->verify,
                               .max_packet_size = (uint32_t)player->max_packet_size,
                               .features = player->features,
                               .transport = (transport_kind)player->transport };
    snprintf(request->id, sizeof request->id, "%s", player->id);
    snprintf(request->name, sizeof request->name, "%s", player->name);
    snprintf(request->data, sizeof request->data, "%s", player->data);
}

void admission_handle_arrival(session *self, const handoff_player *player, const char *from)
{
    join_request request;
    read_request(player, &request);
    entrant client = { &request,
                       (uint32_t)player->connection,
                       !player->is_connected,
                       (uint32_t)player->transfers,
                       player->character,
                       player->version };
    tw_entity known = players_find(self, request.id);
    if (known && player->has_row)
        players_drop(self, known);
    else if (known && client.is_away && !tw_has(self->world, known, tw_away))
        return; /* it must not replace a login that is playing */

    error refusal;
    self->login = &(tw_login){ "", "", .from = from };
    if (!entry_complete(self, &client, &refusal) && !client.is_away)
        session_send_close(self, MESSAGE_CLOSE, client.connection, &refusal);
    self->login = NULL;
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
