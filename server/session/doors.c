#include "server/session/doors.h"

#include "common/base/prefetch.h"
#include "protocol/codec/welcome.h"
#include "server/session/players.h"

enum { READY_SECONDS = 10, FETCHED_BYTES = 1024 };

static const error REPLACED = { "the player has logged in from somewhere else", TW_CAUSE_REPLACED };
static const error MOVED = { "the client has resumed on another connection", TW_CAUSE_REPLACED };

/* Letting in. */

static bool may_resume(const seat *claimed, const join_request *request, error *refusal)
{
    if (claimed && claimed->fate == FATE_EXPELLED)
        return error_fail_as(refusal, claimed->reason.cause, "%s", claimed->reason.text);
    if (claimed && claimed->login && claimed->login != request->login)
        return error_fail_as(refusal, REPLACED.cause, "%s", REPLACED.text);
    return (claimed && claimed->resumable) ||
           error_fail_as(refusal, TW_CAUSE_UNREACHABLE, "the player's seat is no longer held");
}

static bool may_log_in(session *self, const tw_player *who, error *refusal)
{
    uint32_t most = self->options.max_players;
    if (!seats_of_player(&self->seats, players_find(self, who->id)) &&
        self->seats.all.count >= most)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session is full: it takes %u player%s", most,
                             most == 1 ? "" : "s");
    const char *reason = self->game.admit ? self->game.admit(self->world, who) : NULL;
    return !reason || error_fail_as(refusal, TW_CAUSE_REFUSED, "%s", reason);
}

/* The newer connection wins, so a player whose old one is dead and unnoticed need not wait. */
static void displace(session *self, seat *taken, const join_request *request)
{
    if (taken->state == SEAT_HELD)
        return;
    session_post_close(self, taken->connection, request->resuming ? &MOVED : &REPLACED);
    seats_disconnect(&self->seats, taken, self->mirrors);
    players_go_away(self, taken->player);
}

static void sit_down(session *self, seat *taken, uint32_t connection, const join_request *request)
{
    displace(self, taken, request);
    self->out_of_memory |= !seats_connect(&self->seats, taken, connection);
    if (!request->resuming)
        seat_forget_exchanges(taken);
    if (taken->fate != FATE_EXPELLED)
        taken->fate = FATE_NONE;
    taken->login = request->login;
    taken->resumable = true;
    taken->wanted.connection = connection;
    taken->wanted.player = taken->player;
    taken->wanted.max_packet_size = request->max_packet_size;
    taken->wanted.verify = request->verify;
}

static bool admit(session *self, const message *item, error *refusal)
{
    join_request request;
    if (!join_read(item, &request, refusal))
        return false;
    tw_player who = { 0 };
    memcpy(who.name, request.name, sizeof who.name);
    memcpy(who.id, request.id, sizeof who.id);
    memcpy(who.data, request.data, sizeof who.data);
    if (!request.resuming && !may_log_in(self, &who, refusal))
        return false;

    tw_entity known = players_find(self, who.id);
    seat *taken = seats_of_player(&self->seats, known);
    if (request.resuming && !may_resume(taken, &request, refusal))
        return false;
    tw_entity player = known ? known : players_spawn(self, &who);
    if (!player)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session has no room for another entity");
    if (!taken && !(taken = seats_add(&self->seats, player))) {
        self->out_of_memory = true;
        return error_fail(refusal, SESSION_OUT_OF_MEMORY);
    }

    if (known && !request.resuming)
        tw_component_set(self->world, player, &tw_player_component, &who);
    sit_down(self, taken, item->connection, &request);
    if (known)
        players_come_back(self, player);
    else if (self->game.join)
        self->game.join(self->world, player);
    return true;
}

static void send_welcome(session *self, seat *taken)
{
    welcome greeting = { .player = taken->player,
                         .tick = tw_world_tick(self->world),
                         .schema_id = self->schema_id,
                         .grace_ms = (uint32_t)(self->options.grace_seconds * 1000),
                         .epoch = taken->epoch };
    welcome_write(&self->message, &greeting, &self->schema);
    session_post_message(self, taken->connection);

    taken->state = SEAT_WELCOMED;
    taken->deadline_tick = self->tick + (uint64_t)READY_SECONDS * self->options.tick_rate;
    taken->wanted.welcome_tick = greeting.tick;
    taken->wanted.welcome_size = self->message.bytes.count;
}

/* Listening. */

/* An answer to an earlier welcome is no answer. */
static bool take_ready(session *self, seat *taken, const control_message *parsed)
{
    uint64_t tick;
    if (!control_get_number(&parsed->root, "tick", UINT64_MAX, &tick))
        return false;
    if (taken->state != SEAT_WELCOMED || tick != taken->wanted.welcome_tick)
        return true;

    taken->mirror = replication_subscribe(self->mirrors, &taken->wanted);
    if (!taken->mirror || (!taken->recent.words &&
                           !input_history_init(&taken->recent, &session_catalog(self)->input_layout,
                                               self->options.tick_rate))) {
        seat_condemn(taken, FATE_DROPPED, SESSION_OUT_OF_MEMORY);
        return true;
    }
    taken->state = SEAT_PLAYING;

    event_queue_rewind(&taken->outgoing);
    events_restate_heard(self, taken);
    return true;
}

/* What a client says of events before it is ready was meant for the time before its welcome, and
 * it will say it again. A type that is not known is from a later version. */
static bool take_message(session *self, seat *taken, const control_message *parsed, size_t size)
{
    if (control_is(parsed, "ready"))
        return take_ready(self, taken, parsed);
    if (taken->state != SEAT_PLAYING)
        return true;
    if (control_is(parsed, "heard"))
        return event_queue_take_ack(&taken->outgoing, parsed);
    return !control_is(parsed, "events") || events_take(self, taken, parsed, size);
}

static void take_reliable(session *self, seat *taken, const message *item)
{
    control_message parsed;
    error problem;
    bool understood = control_parse(&parsed, item->data, item->size, &problem);
    if (understood) {
        understood = take_message(self, taken, &parsed, item->size);
        control_free(&parsed);
    }
    if (parsed.out_of_memory)
        seat_condemn(taken, FATE_DROPPED, SESSION_OUT_OF_MEMORY);
    else if (!understood)
        seat_condemn(taken, FATE_EXPELLED, "the client sent a malformed control message");
}

void doors_take_reports(session *self, const message_batch *inbox)
{
    const layout *shape = &session_catalog(self)->input_layout;
    replication_prefetch(self->mirrors);
    prefetch(inbox->bytes.items,
             inbox->bytes.count < FETCHED_BYTES ? inbox->bytes.count : FETCHED_BYTES);
    for (uint32_t i = 0; i < self->seats.all.count; i++)
        prefetch(self->seats.all.items[i], offsetof(seat, outgoing));

    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);) {
        seat *taken = item.kind == MESSAGE_UNRELIABLE
                          ? seats_of_connection(&self->seats, item.connection)
                          : NULL;
        bit_reader reader = { .bytes = item.data, .size = item.size };
        if (!taken || taken->state != SEAT_PLAYING ||
            !replication_receive(self->mirrors, taken->mirror, &reader, item.time_us,
                                 taken->late_inputs))
            continue;
        input_history_get(&reader, &taken->recent, shape, self->tick);
        if (reader.failed || !bits_at_end(&reader))
            seat_condemn(taken, FATE_EXPELLED, REPLICATION_MALFORMED);
    }
}

/* Seeing out. */

static void judge(session *self, seat *taken)
{
    bool overdue = self->tick > taken->deadline_tick;
    if (!tw_alive(self->world, taken->player))
        seat_kick(taken, "the game removed the player");
    else if (taken->mirror && subscriber_failure(taken->mirror))
        seat_condemn(taken, FATE_DROPPED, subscriber_failure(taken->mirror));
    else if (taken->mirror ? subscriber_is_stalled(taken->mirror)
                           : taken->state == SEAT_WELCOMED && overdue)
        seat_condemn(taken, FATE_STALLED, "the client acknowledged nothing for 10 seconds");
    else if (taken->state == SEAT_HELD && overdue)
        taken->fate = FATE_EXPELLED;
}

static void carry_out(session *self, seat *taken)
{
    seat_fate fate = taken->fate;
    if (fate == FATE_EXPELLED)
        events_send_last(self, taken);
    taken->fate = FATE_NONE;
    if (fate == FATE_STALLED && players_can_return(self, taken->player))
        session_post_lost(self, taken->connection, &taken->reason);
    else if (taken->state != SEAT_HELD)
        session_post_close(self, taken->connection, &taken->reason);
    if (fate == FATE_EXPELLED)
        players_give_up(self, taken);
    else if (taken->state != SEAT_HELD)
        players_hold(self, taken);
}

static void take_letter(session *self, const message *item)
{
    seat *taken = seats_of_connection(&self->seats, item->connection);
    error refusal;
    if (!taken && item->kind == MESSAGE_OPEN && !admit(self, item, &refusal))
        session_post_close(self, item->connection, &refusal);
    else if (taken && item->kind == MESSAGE_CLOSE)
        players_give_up(self, taken);
    else if (taken && item->kind == MESSAGE_LOST)
        players_hold(self, taken);
    else if (taken && item->kind == MESSAGE_RELIABLE && !taken->fate)
        take_reliable(self, taken, item);
}

void doors_take_control(session *self, const message_batch *inbox)
{
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind != MESSAGE_UNRELIABLE)
            take_letter(self, &item);

    for (uint32_t i = self->seats.all.count; i-- > 0;) {
        seat *taken = self->seats.all.items[i];
        judge(self, taken);
        if (taken->fate)
            carry_out(self, taken);
        else if (taken->state == SEAT_TAKEN)
            send_welcome(self, taken);
    }
}

void doors_shut(session *self, const message_batch *inbox)
{
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind == MESSAGE_OPEN)
            session_post_close(self, item.connection, &self->ending);

    while (self->seats.all.count) {
        seat *taken = self->seats.all.items[0];
        if (taken->state != SEAT_HELD)
            session_post_close(self, taken->connection, &self->ending);
        seats_disconnect(&self->seats, taken, self->mirrors);
        seats_remove(&self->seats, taken);
    }
}
