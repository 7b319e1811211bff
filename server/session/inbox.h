/* Decodes a session's inbox, and acts on each message. */
#ifndef SERVER_SESSION_INBOX_H
#define SERVER_SESSION_INBOX_H

#include "server/session/state.h"

/* The client packets, which acknowledge snapshots and bring inputs. */
void inbox_read_packets(session *self, const message_batch *inbox);

/* All other messages. */
void inbox_read_control(session *self, const message_batch *inbox);

#endif
