/* Messages as WebSocket frames, for either end, on wslay. It has no socket. A message is binary: a
 * byte of 0 (reliable) or 1 (unreliable), and then the payload. */
#ifndef PROTOCOL_WEBSOCKET_FRAMING_H
#define PROTOCOL_WEBSOCKET_FRAMING_H

#include "common/base/bytes.h"
#include "protocol/websocket/byte_queue.h"
#include "protocol/wire/message.h"

#include <wslay/wslay.h>

typedef struct framing_config {
    bool is_client;
    size_t max_payload; /* of a message that is received */
    byte_queue *output;

    /* It may send and close. */
    void (*on_message)(void *context, const message *item);
    void *context;
} framing_config;

typedef struct framing {
    framing_config config;
    uint32_t last_pong;    /* the number that it held */
    uint32_t pings;        /* received and answered. The user may reset it */
    bool closed_by_peer;   /* a close frame came */
    const char *violation; /* why nothing more is received, or NULL */

    wslay_event_context_ptr wslay;
    byte_reader input;  /* during a receive, what wslay has not read yet */
    byte_queue partial; /* the message that is being received */
    bool in_control_frame;
} framing;

/* It must not move afterwards. False when memory runs out. Free it in either case. */
bool framing_init(framing *self, const framing_config *config);
void framing_free(framing *self);

/* Takes any part of the stream, and answers pings and a close. False once there is a violation or
 * the other end has closed. */
bool framing_receive(framing *self, const uint8_t *data, size_t size);

/* Each adds to the output, and is false when memory runs out, after which the stream is of no more
 * use. After a close, none adds anything. */
bool framing_send(framing *self, const message *item);
bool framing_ping(framing *self, uint32_t number);
bool framing_close(framing *self);

#endif
