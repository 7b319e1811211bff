/* Generates random input for any game, from the input's description alone. To resemble a real
 * player, it holds each value for a second on average, and often leaves it at zero. */
#ifndef TOOLS_BOT_PLAYER_INPUT_GENERATOR_H
#define TOOLS_BOT_PLAYER_INPUT_GENERATOR_H

#include <tickwire/schema.h>

typedef struct input_generator {
    uint64_t random;
    tw_entity (*pick_target)(void *context, uint64_t *random); /* for TW_ENTITY fields */
    void *context;
} input_generator;

/* Advances `input` by `seconds` of play. With one second or more, every field gets a new value.
 * True if any field did. */
bool input_generate(input_generator *self, const tw_component *description, void *input,
                    double seconds);

#endif
