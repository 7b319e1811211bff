/* Makes up a player's input for any game, from its description alone. Like a hand on a controller,
 * it holds each value for a second on average, and often lets it rest at zero. */
#ifndef TOOLS_BOT_PILOT_H
#define TOOLS_BOT_PILOT_H

#include <tickwire/schema.h>

typedef struct pilot {
    uint64_t random;
    tw_entity (*pick_target)(void *context, uint64_t *random); /* for a field that names one */
    void *context;
} pilot;

/* Changes `input` as `seconds` of play would; from one second on, every field is drawn anew. True
 * if any was. */
bool pilot_steer(pilot *self, const tw_component *description, void *input, double seconds);

#endif
