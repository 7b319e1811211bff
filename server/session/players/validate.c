#include "server/session/players/slots.h"

#include <assert.h>

void slots_validate(const player_slots *self, bool is_replaying)
{
    uint32_t connected = 0;
    for (uint32_t i = 0; i < self->all.count; i++) {
        const player_slot *slot = self->all.items[i];
        assert(slots_by_player(self, slot->player) == slot);
        assert(slot->state == SLOT_AWAY || slots_by_connection(self, slot->connection) == slot);
        assert(slot->state == SLOT_PLAYING ? slot->subscriber || is_replaying : !slot->subscriber);
        assert(slot->events_acked <= slot->events_received);
        connected += slot->state != SLOT_AWAY;
    }
    assert(self->connected == connected && self->by_connection.count == connected);
    assert(self->by_player.count == self->all.count);
    (void)connected, (void)is_replaying;
}
