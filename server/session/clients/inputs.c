#include "server/session/clients/inputs.h"
#include "server/session/replay/input_steps.h"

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

static void choose_inputs(session *self)
{
    uint64_t tick = self->tick;
    input_recorder recorder = { .writer =
                                    self->steps.record ? steps_begin_item(&self->steps) : NULL };
    for (uint32_t i = 0; i < self->slots.all.count; i++) {
        player_slot *slot = self->slots.all.items[i];
        const input *chosen = input_history_at(&slot->inputs, tick);
        bool is_implied = chosen && slot->subscriber &&
                          subscriber_note_input(slot->subscriber, tick,
                                                input_history_is_zero(&slot->inputs, chosen));
        slot->late_inputs += chosen && chosen->tick != tick && !is_implied;
        if (recorder.writer) {
            input_steps_record(self, &recorder, i, chosen, is_implied);
        } else {
            slot->current_input = chosen;
            slot->input_implied = is_implied;
        }
    }
    if (recorder.next_index)
        steps_end_item(&self->steps, ITEM_INPUTS);
}

void inputs_apply(session *self)
{
    (self->steps.is_replaying ? input_steps_replay : choose_inputs)(self);
    if (session_catalog(self)->input_layout.leaves.count)
        tw_each(self->world, .run = apply_to_chunk, .context = self,
                .terms = TW_TERMS({ self->game.input, TW_TERM_WRITE }, TW_READ(tw_owner)));
}
