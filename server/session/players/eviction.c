#include "server/session/players/eviction.h"

#include "server/session/players/departures.h"
#include "server/session/players/players.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/observations.h"
#include "server/session/transfers/characters.h"

static void find_reason_to_close(session *self, player_slot *slot)
{
    bool overdue = self->tick > slot->deadline_tick;
    if (!tw_alive(self->world, slot->player))
        slot_kick(slot, "the game removed the player");
    else if (slot->state == SLOT_PLAYING)
        observe_link_failure(self, slot);
    else if (slot->state == SLOT_WELCOMED && overdue)
        slot_close_later(slot, CLOSE_STALLED, SLOT_STALLED_REASON);
}

static void close_slot(session *self, player_slot *slot)
{
    slot_close_kind closing = slot->closing;
    if (closing == CLOSE_EVICTED)
        events_send_last(self, slot);
    slot->closing = CLOSE_NONE;
    if (closing == CLOSE_STALLED && players_can_return(self, slot->player))
        session_send_close(self, MESSAGE_LOST, slot->connection, &slot->reason);
    else if (slot->state != SLOT_AWAY)
        session_send_close(self, MESSAGE_CLOSE, slot->connection, &slot->reason);
    if (closing == CLOSE_EVICTED)
        players_free_slot(self, slot, TW_DEPART_KICKED);
    else if (slot->state != SLOT_AWAY)
        players_disconnect(self, slot);
}

bool eviction_check(session *self, player_slot *slot)
{
    find_reason_to_close(self, slot);
    bool expired = slot->state == SLOT_AWAY && self->tick > slot->deadline_tick;
    if (expired && slot->closing != CLOSE_EVICTED)
        players_free_slot(self, slot, TW_DEPART_TIMED_OUT);
    else if (slot->closing)
        close_slot(self, slot);
    else
        return false;
    return true;
}

void eviction_close_all(session *self, const message_batch *inbox)
{
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind == MESSAGE_OPEN)
            session_send_close(self, MESSAGE_CLOSE, item.connection, &self->end_reason);
    waiting_logins_clear(self, &self->end_reason);

    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        const player_slot *slot = self->slots.all.items[i];
        if (slot->state != SLOT_AWAY)
            session_send_close(self, MESSAGE_CLOSE, slot->connection, &self->end_reason);
    }

    departures_end_all(self, TW_DEPART_ENDED);
    characters_write_all(self, HANDOFF_LEFT);
    while (self->slots.all.count) {
        player_slot *slot = self->slots.all.items[0];
        slots_disconnect(&self->slots, slot, self->replicator);
        slots_remove(&self->slots, slot);
    }
}
