/* Records the input that each tick used for each player, where it differs from the tick before. So
 * a replay needs no packets, and a checkpoint no buffered inputs. */
#ifndef SERVER_SESSION_REPLAY_INPUT_STEPS_H
#define SERVER_SESSION_REPLAY_INPUT_STEPS_H

#include "server/session/state.h"

/* Writes one tick's ITEM_INPUTS, by rising index of the slots. */
typedef struct input_recorder {
    byte_writer *writer;
    uint32_t next_index;
} input_recorder;

/* Makes the input, which may be NULL, the slot's current one, and records it. */
void input_steps_record(session *self, input_recorder *recorder, uint32_t index,
                        const input *chosen, bool is_implied);

/* Gives every slot its input for this tick, from the step's ITEM_INPUTS. */
void input_steps_replay(session *self);

/* Recording starts: the current input becomes the slot's own copy, which no packet overwrites. */
void input_steps_adopt(session *self, player_slot *slot);

/* For a checkpoint: the current input. */
void input_steps_write(const session *self, const player_slot *slot, byte_writer *writer);
void input_steps_read(session *self, player_slot *slot, byte_reader *reader);

#endif
