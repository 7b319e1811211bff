#include "protocol/websocket/framing.h"

#include "common/base/little_endian.h"
#include "protocol/wire/wire.h"

#include <sodium.h>

/* wslay's view of the network. */

static ssize_t read_input(wslay_event_context_ptr wslay, uint8_t *into, size_t size, int flags,
                          void *context)
{
    (void)flags;
    framing *self = context;
    if (self->input.left && !self->violation)
        return (ssize_t)bytes_read_some(&self->input, into, size);
    wslay_event_set_error(wslay, WSLAY_ERR_WOULDBLOCK);
    return -1;
}

static ssize_t write_output(wslay_event_context_ptr wslay, const uint8_t *data, size_t size,
                            int flags, void *context)
{
    (void)flags;
    const framing *self = context;
    if (byte_queue_add(self->config.output, data, size))
        return (ssize_t)size;
    wslay_event_set_error(wslay, WSLAY_ERR_CALLBACK_FAILURE);
    return -1;
}

static int make_mask(wslay_event_context_ptr wslay, uint8_t *mask, size_t size, void *context)
{
    (void)wslay, (void)context;
    randombytes_buf(mask, size);
    return 0;
}

/* Receiving. Messages are put together here, because wslay would allocate for each frame, and close
 * the WebSocket at one too large before the sender could be told why. */

static void violate(framing *self, const char *violation)
{
    if (!self->violation)
        self->violation = violation;
}

static void on_frame(wslay_event_context_ptr wslay,
                     const struct wslay_event_on_frame_recv_start_arg *frame, void *context)
{
    (void)wslay;
    framing *self = context;
    self->in_control_frame = wslay_is_ctrl_frame(frame->opcode);
    if (frame->opcode == WSLAY_TEXT_FRAME)
        violate(self, "a WebSocket message must be binary");
    else if (!self->in_control_frame &&
             frame->payload_length > 1 + self->config.max_payload - byte_queue_size(&self->partial))
        violate(self, "a WebSocket message is far over the limit on size");
}

static void on_frame_part(wslay_event_context_ptr wslay,
                          const struct wslay_event_on_frame_recv_chunk_arg *part, void *context)
{
    (void)wslay;
    framing *self = context;
    if (!self->in_control_frame && !self->violation &&
        !byte_queue_add(&self->partial, part->data, part->data_length))
        violate(self, "there is no memory for a WebSocket message");
}

static void deliver(framing *self)
{
    size_t size = byte_queue_size(&self->partial);
    const uint8_t *data = size ? byte_queue_front(&self->partial) : NULL;
    if (!data || data[0] > WIRE_CHANNEL_UNRELIABLE) {
        violate(self, "a WebSocket message must start with 0 or 1");
        return;
    }
    message_kind kind = data[0] == WIRE_CHANNEL_RELIABLE ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE;
    self->config.on_message(self->config.context,
                            &(message){ kind, .data = data + 1, .size = size - 1 });
    byte_queue_take(&self->partial, size);
}

static void on_whole(wslay_event_context_ptr wslay, const struct wslay_event_on_msg_recv_arg *whole,
                     void *context)
{
    (void)wslay;
    framing *self = context;
    if (self->violation || self->closed_by_peer)
        return;
    if (whole->opcode == WSLAY_BINARY_FRAME)
        deliver(self);
    else if (whole->opcode == WSLAY_PING)
        self->pings++;
    else if (whole->opcode == WSLAY_PONG && whole->msg_length == sizeof self->last_pong)
        self->last_pong = le_load_32(whole->msg);
    else if (whole->opcode == WSLAY_CONNECTION_CLOSE)
        self->closed_by_peer = true;
}

bool framing_receive(framing *self, const uint8_t *data, size_t size)
{
    self->input = (byte_reader){ data, .left = size };
    if (wslay_event_recv(self->wslay) != 0 || wslay_event_send(self->wslay) != 0)
        violate(self, "there is no memory for a WebSocket frame");
    if (!self->closed_by_peer && !wslay_event_get_read_enabled(self->wslay))
        violate(self, "a WebSocket frame is malformed");
    self->input = (byte_reader){ 0 };
    return !self->violation && !self->closed_by_peer;
}

/* Sending. */

static bool send_queued(framing *self, int queue_result)
{
    return queue_result == WSLAY_ERR_NO_MORE_MSG ||
           (queue_result == 0 && wslay_event_send(self->wslay) == 0);
}

static bool send_frame(framing *self, uint8_t opcode, const uint8_t *data, size_t size)
{
    return send_queued(
        self, wslay_event_queue_msg(self->wslay, &(struct wslay_event_msg){ opcode, data, size }));
}

bool framing_send(framing *self, const message *item)
{
    uint8_t packet[1 + WIRE_MAX_ENCRYPTED_PACKET];
    uint8_t *joined = item->size < sizeof packet ? packet : malloc(1 + item->size);
    if (!joined)
        return false;
    joined[0] = item->kind == MESSAGE_RELIABLE ? WIRE_CHANNEL_RELIABLE : WIRE_CHANNEL_UNRELIABLE;
    if (item->size)
        memcpy(joined + 1, item->data, item->size);
    bool sent = send_frame(self, WSLAY_BINARY_FRAME, joined, 1 + item->size);
    if (joined != packet)
        free(joined);
    return sent;
}

bool framing_ping(framing *self, uint32_t number)
{
    uint8_t payload[sizeof number];
    le_store_32(payload, number);
    return send_frame(self, WSLAY_PING, payload, sizeof payload);
}

bool framing_close(framing *self)
{
    return send_queued(self,
                       wslay_event_queue_close(self->wslay, WSLAY_CODE_NORMAL_CLOSURE, NULL, 0));
}

bool framing_init(framing *self, const framing_config *config)
{
    static const struct wslay_event_callbacks callbacks = {
        read_input, write_output, make_mask, on_frame, on_frame_part, NULL, on_whole,
    };
    *self = (framing){ .config = *config };
    wslay_event_context_ptr made;
    if ((config->is_client ? wslay_event_context_client_init
                           : wslay_event_context_server_init)(&made, &callbacks, self) != 0)
        return false;
    self->wslay = made;
    wslay_event_config_set_no_buffering(made, 1);
    wslay_event_config_set_max_recv_msg_length(made, UINT64_MAX);
    return true;
}

void framing_free(framing *self)
{
    wslay_event_context_free(self->wslay);
    byte_queue_free(&self->partial);
}
