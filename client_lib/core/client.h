/* The client without its socket: letters and the time come in, and letters go out. All of
 * <tickwire/client.h> works on it but connect, destroy, poll and the two functions for sleeping,
 * which the transport adds. */
#ifndef CLIENT_LIB_CORE_CLIENT_H
#define CLIENT_LIB_CORE_CLIENT_H

#include "protocol/wire/message.h"

#include <tickwire/client.h>

/* Uses the components and `verify`. NULL when memory runs out; wrong options give a
 * client that is closed. The transport is only kept for client_transport. */
tw_client *client_create(const tw_client_options *options, void *transport);
void client_free(tw_client *self);
void *client_context(const tw_client *self);

/* A poll is client_begin_poll, client_receive for each RELIABLE or UNRELIABLE letter, stamped with
 * its arrival, and client_send. The server speaks first, with a welcome. */
void client_begin_poll(tw_client *self);
void client_receive(tw_client *self, const message *item);
void client_send(tw_client *self, uint64_t now_us, message_batch *outbox);

/* When the next input is due, on the clock given to client_send, or UINT64_MAX. */
uint64_t client_next_send_us(const tw_client *self);

enum tw_client_state client_state(const tw_client *self);

/* The connection has gone quiet. The client is TW_RESUMING until it hears from the server again,
 * by this connection or, with a new welcome, by another. */
void client_set_resuming(tw_client *self);

/* How long the server holds a seat, as its welcome said. */
uint32_t client_grace_ms(const tw_client *self);

/* The first reason stays, so a goodbye from the server outlasts the disconnect after it. */
void client_close(tw_client *self, const error *reason);

#endif
