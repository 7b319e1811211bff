/* The circus on the rig, and a client's part in it. */
#ifndef TESTS_FUZZ_RING_H
#define TESTS_FUZZ_RING_H

#include "tests/fuzz/circus.h"
#include "tests/sim/rig.h"

/* The same session every time. The poster is an entity that travels in pieces. */
rig_options ring_options(bool with_poster);
rig *ring_open(bool with_poster);

/* A verifying client that plays by ring_play, and binds the game's structs. */
rig_client_options ring_player(const char *id);

/* A frame of a game: runs the predicted steps, and sends an input and now and then an event. */
void ring_play(void *unused, tw_client *client);

#endif
