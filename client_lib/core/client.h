/* The client without a socket or a clock: the caller passes in messages and the time, and sends the
 * messages that come out. The core implements all of <tickwire/client.h> except tw_client_connect,
 * _destroy, _poll, _socket and _next_poll_seconds, which the transport adds. */
#ifndef CLIENT_LIB_CORE_CLIENT_H
#define CLIENT_LIB_CORE_CLIENT_H

#include "protocol/wire/message.h"

#include <tickwire/client.h>

/* Reads the options `components`, `lenient` and `verify`; invalid ones give a closed client. NULL
 * when memory runs out. `context` is only stored, for client_context. */
tw_client *client_create(const tw_client_options *options, void *context);
void client_free(tw_client *self);
void *client_context(const tw_client *self);

/* One poll is client_begin_poll, then client_receive for each reliable or unreliable message, with
 * its arrival time, then client_send. The client sends nothing until it has received a welcome. */
void client_begin_poll(tw_client *self);
void client_receive(tw_client *self, const message *received);
void client_send(tw_client *self, uint64_t now_us, message_batch *outbox);

/* When the next input or event is due, on the clock given to client_send, or UINT64_MAX. */
uint64_t client_next_send_us(const tw_client *self);

/* For load tests. The client acknowledges snapshots without reading their records, so it keeps no
 * mirror. Call it before the first poll. */
void client_skip_records(tw_client *self);

enum tw_client_state client_state(const tw_client *self);

/* Call when the server has been silent for too long. The client is TW_RESUMING until it receives a
 * snapshot on this connection, or a welcome on a new one. */
void client_set_resuming(tw_client *self);

/* Sets the status's `waiting`, until the next welcome. NULL clears it. */
void client_set_waiting(tw_client *self, const error *reason);

/* Sets the status's `found`, unless it has been set. */
void client_set_found(tw_client *self, const char *entries, size_t size);

/* Sets the error of a call that failed, and returns false. A closed client keeps its reason. */
bool client_fail(tw_client *self, const error *problem);

/* How long the server keeps the slot of a disconnected player, according to the welcome. */
uint32_t client_grace_ms(const tw_client *self);

/* Only the first reason is kept, so the disconnect that follows a goodbye does not replace it. */
void client_close(tw_client *self, const error *reason);

#endif
