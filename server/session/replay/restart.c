#include "server/session/replay/restart.h"

#include "common/base/random.h"
#include "server/session/players/players.h"

void session_keep_logins(session *self)
{
    self->all_departed = true;
    session_forget_logins(self);
}

void session_drop_events(session *self, const char *player_id)
{
    tw_entity player = player_id ? players_find(self, player_id) : 0;
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        player_slot *slot = self->slots.all.items[i];
        if (player_id && slot->player != player)
            continue;
        slot_reset_streams(slot);
        payload_queue_free(&slot->payloads);
        /* The client may have been given the next few epochs, in steps that were lost. */
        slot->epoch += random_mix(self->config.run) >> 32;
    }
}

void session_forget_logins(session *self)
{
    for (uint32_t i = 0; i < self->slots.all.count; i++)
        self->slots.all.items[i]->logged_in = self->slots.all.items[i]->resumable = false;
}

void session_list_moved_logins(const session *self, void (*found)(void *context, uint64_t login),
                               void *context)
{
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        const player_slot *slot = self->slots.all.items[i];
        if (slot->logged_in && slot->transfers)
            found(context, slot->login);
    }
}
