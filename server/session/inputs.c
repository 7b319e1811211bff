#include "server/session/inputs.h"

static void apply_to_chunk(tw_chunk *chunk)
{
    const session *self = chunk->context;
    const layout *fields = &session_catalog(self)->input_layout;
    const tw_owner *owners = tw_read(chunk, tw_owner);
    char *values = tw_chunk_write(chunk, self->game.input);
    for (uint32_t i = 0; i < chunk->count; i++) {
        /* The game sets the input of an entity that no player owns. */
        const player_slot *slot = slots_by_player(&self->slots, owners[i].player);
        if (slot || tw_has(self->world, owners[i].player, tw_player))
            input_store(slot ? slot->current_input : NULL, fields,
                        values + (size_t)i * self->game.input->size);
    }
}

static void choose_input(player_slot *slot, uint64_t tick)
{
    const input *current = slot->current_input = input_history_at(&slot->inputs, tick);
    slot->input_implied = current && slot->subscriber &&
                          subscriber_note_input(slot->subscriber, tick,
                                                input_history_is_zero(&slot->inputs, current));
    slot->late_inputs += current && current->tick != tick && !slot->input_implied;
}

void inputs_apply(session *self)
{
    for (uint32_t i = 0; i < self->slots.all.count; i++)
        choose_input(self->slots.all.items[i], self->tick);
    if (session_catalog(self)->input_layout.leaves.count)
        tw_each(self->world, .run = apply_to_chunk, .context = self,
                .terms = TW_TERMS({ self->game.input, TW_TERM_WRITE }, TW_READ(tw_owner)));
}
