/* A session's connections: letting clients in, reading what they say, and seeing them out. */
#ifndef SERVER_SESSION_DOORS_H
#define SERVER_SESSION_DOORS_H

#include "server/session/state.h"

/* Acts on the UNRELIABLE letters. */
void doors_take_reports(session *self, const message_batch *inbox);

/* Acts on all the others, carries out the seats' fates, and sends the welcomes that are owed. */
void doors_take_control(session *self, const message_batch *inbox);

/* For a session that has ended: closes its connections, and any that the inbox opens. */
void doors_shut(session *self, const message_batch *inbox);

#endif
