#include "server/session/controls.h"

static void apply_to_chunk(tw_chunk *chunk)
{
    const session *self = chunk->context;
    const layout *shape = &session_catalog(self)->input_layout;
    const tw_owner *owners = tw_read(chunk, tw_owner);
    char *values = tw_chunk_write(chunk, self->game.input);
    for (uint32_t i = 0; i < chunk->count; i++) {
        /* What no player owns is left for the game to steer. */
        const seat *taken = seats_of_player(&self->seats, owners[i].player);
        if (taken || tw_has(self->world, owners[i].player, tw_player))
            input_store(taken ? taken->in_force : NULL, shape,
                        values + (size_t)i * self->game.input->size);
    }
}

void controls_apply(session *self)
{
    for (uint32_t i = 0; i < self->seats.all.count; i++) {
        seat *taken = self->seats.all.items[i];
        taken->in_force = input_history_at(&taken->recent, self->tick);
        taken->late_inputs += taken->in_force && taken->in_force->tick != self->tick;
    }
    if (session_catalog(self)->input_layout.leaves.count)
        tw_each(self->world, .run = apply_to_chunk, .context = self,
                .terms = TW_TERMS({ self->game.input, TW_TERM_WRITE }, TW_READ(tw_owner)));
}
