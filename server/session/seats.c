#include "server/session/seats.h"

#include "protocol/base/text.h"
#include "protocol/codec/welcome.h"
#include "server/ecs/host.h"

#define INPUT_LASTS_SECONDS 0.5

static const char out_of_memory[] = "the server ran out of memory";

static uint64_t connection_key(uint32_t connection)
{
    return (uint64_t)connection + 1;
}

static seat *seat_under(const session *self, const hash_map *places, uint64_t key)
{
    uint32_t place = map_get(places, key);
    return place == MAP_ABSENT ? NULL : self->seats.items[place];
}

static const layout *input_layout(const session *self)
{
    return &replication_catalog(self->mirrors)->input_layout;
}

static bool post_close(mailbag *outbox, uint32_t connection, const char *reason)
{
    letter item = {
        .kind = LETTER_CLOSE, .connection = connection, .data = reason, .size = strlen(reason) + 1
    };
    return mailbag_post(outbox, &item);
}

bool seats_write_welcome(session *self, tw_entity player)
{
    welcome greeting = { .player = player,
                         .tick = tw_world_tick(self->world),
                         .tick_rate = self->options.tick_rate };
    text_copy_printable(greeting.game, sizeof greeting.game, self->game.name,
                        strlen(self->game.name));
    const tw_component *position = self->game.position;
    if (position && catalog_is_synced(position))
        memcpy(greeting.position, position->name, strlen(position->name) + 1);
    welcome_write(&self->welcome, &greeting, replication_catalog(self->mirrors));
    return !self->welcome.out_of_memory;
}

static void despawn_owned(tw_chunk *chunk)
{
    const tw_entity *player = chunk->context;
    const tw_owner *owners = tw_read(chunk, tw_owner);
    for (uint32_t i = 0; i < chunk->count; i++)
        if (owners[i].player == *player && chunk->entities[i] != *player)
            tw_despawn(chunk->world, chunk->entities[i]);
}

static void free_seat(session *self, seat *taken)
{
    uint32_t place = map_get(&self->seat_by_player, taken->player);
    seat *moved = self->seats.items[--self->seats.count];
    self->seats.items[place] = moved;
    map_probe(&self->seat_by_connection, connection_key(moved->connection))->value = place;
    map_probe(&self->seat_by_player, moved->player)->value = place;
    map_remove(&self->seat_by_connection, connection_key(taken->connection));
    map_remove(&self->seat_by_player, taken->player);
    replication_unsubscribe(self->mirrors, taken->mirror);
    free(taken);
}

static void leave(session *self, seat *taken)
{
    tw_entity player = taken->player;
    free_seat(self, taken);
    if (self->game.leave && tw_alive(self->world, player))
        self->game.leave(self->world, player);
    tw_each(self->world, .run = despawn_owned, .terms = TW_TERMS(TW_READ(tw_owner)),
            .context = &player);
    if (tw_alive(self->world, player))
        tw_despawn(self->world, player);
}

static tw_entity spawn_player(session *self, const join_request *request)
{
    tw_player named = { 0 };
    memcpy(named.name, request->name, text_valid_length(request->name, TW_MAX_NAME));
    tw_entity player = tw_spawn(self->world, { &tw_player_component, &named }, TW_WITH_TAG(tw_view),
                                TW_WITH_TAG(tw_owner), { self->game.input, NULL });
    if (player)
        tw_set(self->world, player, tw_owner, player);
    return player;
}

static bool take_seat(session *self, const subscription *wanted)
{
    seat *taken = calloc(1, sizeof *taken + input_layout(self)->word_count * sizeof *taken->input);
    subscriber *mirror = taken ? replication_subscribe(self->mirrors, wanted) : NULL;
    uint32_t place = self->seats.count;
    if (mirror && map_put(&self->seat_by_connection, connection_key(wanted->connection), place) &&
        map_put(&self->seat_by_player, wanted->player, place) && array_push(&self->seats, taken)) {
        *taken =
            (seat){ .connection = wanted->connection, .player = wanted->player, .mirror = mirror };
        return true;
    }

    map_remove(&self->seat_by_connection, connection_key(wanted->connection));
    map_remove(&self->seat_by_player, wanted->player);
    if (mirror)
        replication_unsubscribe(self->mirrors, mirror);
    free(taken);
    return false;
}

static bool join(session *self, const letter *item, mailbag *outbox)
{
    if (self->seats.count >= self->options.max_players) {
        error reason;
        error_set(&reason, "the session is full: it takes %u player%s", self->options.max_players,
                  self->options.max_players == 1 ? "" : "s");
        return post_close(outbox, item->connection, reason.text);
    }

    join_request request;
    memcpy(&request, item->data, sizeof request);
    tw_entity player = spawn_player(self, &request);
    if (!player)
        return post_close(outbox, item->connection, "the session has no room for another entity");
    if (!seats_write_welcome(self, player) ||
        !take_seat(self, &(subscription){ item->connection, player, request.max_packet_size,
                                          self->welcome.bytes.count, request.verify })) {
        tw_despawn(self->world, player);
        return post_close(outbox, item->connection, out_of_memory);
    }

    if (self->game.join)
        self->game.join(self->world, player);
    return mailbag_post(outbox, &(letter){ .kind = LETTER_RELIABLE,
                                           .connection = item->connection,
                                           .data = self->welcome.bytes.items,
                                           .size = self->welcome.bytes.count });
}

bool seats_take_control(session *self, const mailbag *inbox, mailbag *outbox)
{
    letter item;
    for (size_t cursor = 0; mailbag_next(inbox, &cursor, &item);) {
        if (item.kind == LETTER_UNRELIABLE)
            continue;
        seat *taken = seat_under(self, &self->seat_by_connection, connection_key(item.connection));
        if (!taken && item.kind == LETTER_OPEN && !join(self, &item, outbox))
            return false;
        if (taken && item.kind == LETTER_CLOSE)
            leave(self, taken);
        else if (taken)
            taken->failure = "the client sent a control message that was not expected";
    }
    return true;
}

void seats_take_reports(session *self, const mailbag *inbox)
{
    letter item;
    for (size_t cursor = 0; mailbag_next(inbox, &cursor, &item);) {
        seat *taken = item.kind == LETTER_UNRELIABLE ? seat_under(self, &self->seat_by_connection,
                                                                  connection_key(item.connection))
                                                     : NULL;
        if (taken && replication_receive(self->mirrors, taken->mirror, &item, taken->input))
            taken->input_tick = tw_world_tick(self->world);
    }
}

static void apply_inputs(tw_chunk *chunk)
{
    /* A player who has gone silent lets go of the controls. */
    static const uint64_t released[CATALOG_MAX_INPUT_BYTES];

    const session *self = chunk->context;
    const tw_owner *owners = tw_read(chunk, tw_owner);
    char *inputs = tw_chunk_write(chunk, self->game.input);
    uint64_t tick = tw_world_tick(self->world);
    for (uint32_t i = 0; i < chunk->count; i++) {
        const seat *taken = seat_under(self, &self->seat_by_player, owners[i].player);
        if (!taken)
            continue;
        bool recent =
            (double)(tick - taken->input_tick) <= INPUT_LASTS_SECONDS * self->options.tick_rate + 1;
        layout_store(input_layout(self), recent ? taken->input : released, 0,
                     inputs + (size_t)i * self->game.input->size);
    }
}

void seats_apply_inputs(session *self)
{
    if (input_layout(self)->leaves.count)
        tw_each(self->world, .run = apply_inputs, .context = self,
                .terms = TW_TERMS({ self->game.input, TW_TERM_WRITE }, TW_READ(tw_owner)));
}

static const char *failure_of(const session *self, const seat *taken)
{
    if (!ecs_alive(self->world, taken->player))
        return "the game removed the player";
    return taken->failure ? taken->failure : subscriber_failure(taken->mirror);
}

bool seats_drop_failed(session *self, mailbag *outbox)
{
    for (uint32_t i = self->seats.count; i-- > 0;) {
        seat *taken = self->seats.items[i];
        const char *reason = failure_of(self, taken);
        if (reason && !post_close(outbox, taken->connection, reason))
            return false;
        if (reason)
            leave(self, taken);
    }
    return true;
}

void seats_free(session *self)
{
    while (self->seats.count)
        free_seat(self, self->seats.items[0]);
    array_free(&self->seats);
    map_free(&self->seat_by_connection);
    map_free(&self->seat_by_player);
}
