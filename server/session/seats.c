#include "server/session/seats.h"

static uint64_t connection_key(uint32_t connection)
{
    return (uint64_t)connection + 1;
}

static seat *seat_under(const seating *self, const hash_map *places, uint64_t key)
{
    uint32_t place = map_get(places, key);
    return place == MAP_ABSENT ? NULL : self->all.items[place];
}

seat *seats_of_connection(const seating *self, uint32_t connection)
{
    return seat_under(self, &self->by_connection, connection_key(connection));
}

seat *seats_of_player(const seating *self, tw_entity player)
{
    return seat_under(self, &self->by_player, player);
}

seat *seats_add(seating *self, tw_entity player)
{
    seat *made = calloc(1, sizeof *made);
    if (!made || !array_reserve(&self->all, self->all.count + 1) ||
        !map_put(&self->by_player, player, self->all.count)) {
        free(made);
        return NULL;
    }
    made->player = player;
    return self->all.items[self->all.count++] = made;
}

bool seats_connect(seating *self, seat *held, uint32_t connection)
{
    uint32_t place = map_get(&self->by_player, held->player);
    if (!map_put(&self->by_connection, connection_key(connection), place))
        return false;
    held->connection = connection;
    held->state = SEAT_TAKEN;
    self->connected++;
    return true;
}

void seats_disconnect(seating *self, seat *taken, replication *mirrors)
{
    if (taken->state == SEAT_HELD)
        return;
    subscriber *mirror = taken->mirror;
    seat_leave_view(taken);
    if (mirror)
        replication_unsubscribe(mirrors, mirror);
    map_remove(&self->by_connection, connection_key(taken->connection));

    taken->state = SEAT_HELD;
    self->connected--;
}

static void destroy(seat *self)
{
    seat_forget_exchanges(self);
    free(self);
}

void seats_remove(seating *self, seat *held)
{
    uint32_t place = map_get(&self->by_player, held->player);
    seat *moved = self->all.items[--self->all.count];
    self->all.items[place] = moved;
    map_probe(&self->by_player, moved->player)->value = place;
    if (moved->state != SEAT_HELD)
        map_probe(&self->by_connection, connection_key(moved->connection))->value = place;
    map_remove(&self->by_player, held->player);
    destroy(held);
}

void seats_free(seating *self)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        destroy(self->all.items[i]);
    array_free(&self->all);
    map_free(&self->by_connection);
    map_free(&self->by_player);
}

void seat_condemn(seat *self, seat_fate fate, const char *reason)
{
    if (fate <= self->fate)
        return;
    self->fate = fate;
    error_set(&self->reason, "%s", reason);
}

void seat_kick(seat *self, const char *reason)
{
    if (self->fate == FATE_EXPELLED)
        return;
    seat_condemn(self, FATE_EXPELLED, reason);
    self->reason.cause = TW_CAUSE_KICKED;
}

void seat_leave_view(seat *self)
{
    if (self->mirror) {
        subscriber_stats last = subscriber_statistics(self->mirror);
        memcpy(self->wanted.centre, last.centre, sizeof last.centre);
    }
    self->mirror = NULL;
}

void seat_forget_exchanges(seat *self)
{
    input_history_free(&self->recent);
    event_queue_free(&self->outgoing);
    self->in_force = NULL;
    self->late_inputs = self->events_received = self->events_heard = 0;
    self->events_cost = self->events_earned = 0;
    self->epoch++;
}
