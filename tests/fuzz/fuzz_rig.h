/* The fuzz game on the rig, and a client that plays it. */
#ifndef TESTS_FUZZ_FUZZ_RIG_H
#define TESTS_FUZZ_FUZZ_RIG_H

#include "tests/fuzz/fuzz_game.h"
#include "tests/sim/rig.h"

/* The same session every time. The poster is an entity that is sent in fragments. */
rig_options fuzz_rig_options(bool with_poster);
rig *fuzz_rig_open(bool with_poster);

/* The same game with characters. A player who has an id then waits for a HANDOFF_CLAIMED. */
rig_options fuzz_rig_options_with_characters(void);

/* A verifying client that plays by fuzz_rig_play, and binds the game's structs. */
rig_client_options fuzz_rig_player(const char *id);

/* A frame of a game: runs the predicted steps, and sends an input and now and then an event. */
void fuzz_rig_play(void *unused, tw_client *client);

#endif
