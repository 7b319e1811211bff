/* Gives a host remote calls, as the store's notices would. The host is in no fleet, so that it
 * needs no PostgreSQL. */
#ifndef TESTS_FUZZ_NOTICES_H
#define TESTS_FUZZ_NOTICES_H

#include "server/hosting/fleet/remote_calls.h"
#include "tests/fuzz/script.h"

void notices_open(router *self, session_manager *manager);
void notices_close(router *self);

/* Sends the command's bytes as one notice, since mutating base64 would seldom give a batch. */
void notices_send_batch(router *self, const command *batch);

/* For a seed: commands that create the session `cave`, send it messages, and reply to a call. */
void notices_add_batches(script *seed, uint8_t verb);

#endif
