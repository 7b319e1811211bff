/* All of a server's client connections, on any transports: the handshake, the cipher, the limits
 * and resuming. It has no socket or clock. One thread at a time may use it;
 * prepared_packets.h is the exception. */
#ifndef SERVER_CONNECTION_CONNECTIONS_H
#define SERVER_CONNECTION_CONNECTIONS_H

#include "protocol/transport/transport.h"
#include "server/connection/config.h"
#include "server/connection/used_tickets.h"

typedef struct connections connections;

connections *connections_create(const connections_config *config, error *problem);

/* Does not touch the transports, so they may be destroyed first. NULL is allowed. */
void connections_destroy(connections *self);

/* For each transport that clients come by. */
transport_listener connections_listener(connections *self);

/* Call it before the functions below, and before polling a transport. `unix_s` is seconds since
 * 1970, by which tickets expire. */
void connections_set_time(connections *self, uint64_t now_us, int64_t unix_s);

/* Gives a session's messages to the transports, and ignores those for connections that have ended.
 * A CLOSE and a LOST both give the client their reason, but after a LOST it may resume. */
void connections_send(connections *self, const message_batch *outbox);

/* Enforces the deadlines and rates, and sends keepalives. Call it about ten times a second. */
void connections_sweep(connections *self);

/* For a client that the config's `look_up` has told to wait. The last two do nothing if it has
 * gone. After a commit, a client that hangs up has used its ticket. */
bool connections_awaits_lookup(const connections *self, uint32_t id);
void connections_commit_lookup(connections *self, uint32_t id);
void connections_finish_lookup(connections *self, uint32_t id, const lookup_result *result);

/* Gives a connection to another owner. False if it has ended. */
bool connections_move(connections *self, uint32_t id, void *owner);

/* After the second, the clients resume. */
void connections_close_owned_by(connections *self, const void *owner, const error *reason);
void connections_recall_owned_by(connections *self, const void *owner, const error *reason);

/* While this is set, a client that resumes is told to try again, and so are all on closing. */
void connections_set_restarting(connections *self, bool is_restarting);

/* Gives the reason to every client, and to all that come later. No callback but `log` follows. */
void connections_close_all(connections *self, const char *reason);

uint32_t connections_admitted(const connections *self);
connection_totals connections_totals(const connections *self, transport_kind via);

/* If the set is persistent, a client with a ticket is admitted only once the second of
 * these has reported a version that holds its ticket. So no crash lets that ticket in again. */
used_tickets *connections_used_tickets(connections *self);
void connections_admit_written(connections *self, uint64_t version);

#endif
