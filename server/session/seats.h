/* A session's players: seating them, passing on their inputs, and seeing them out. */
#ifndef SERVER_SESSION_SEATS_H
#define SERVER_SESSION_SEATS_H

#include "server/session/state.h"

/* Acts on all but the UNRELIABLE letters. False if the outbox cannot grow. */
bool seats_take_control(session *self, const mailbag *inbox, mailbag *outbox);

/* Acts on the UNRELIABLE ones. */
void seats_take_reports(session *self, const mailbag *inbox);

void seats_apply_inputs(session *self);

/* Drops the clients that failed, and those whose player the game despawned. False if the outbox
 * cannot grow. */
bool seats_drop_failed(session *self, mailbag *outbox);

/* Writes the welcome into `self->welcome`. False when memory runs out. */
bool seats_write_welcome(session *self, tw_entity player);

void seats_free(session *self);

#endif
