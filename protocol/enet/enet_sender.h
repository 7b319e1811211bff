/* The sending half of the reliable channel: cuts messages into commands, and decides when each is
 * sent and sent again. Each command is acknowledged by itself, with the time at which it left. */
#ifndef PROTOCOL_ENET_ENET_SENDER_H
#define PROTOCOL_ENET_ENET_SENDER_H

#include "protocol/enet/enet_format.h"

/* From the oldest command that is not acknowledged to the newest that is sent. */
enum { ENET_MAX_SPAN = 1024 };

#define ENET_NEVER UINT64_MAX

/* A zeroed sender is ready. Commands are counted from zero, and on the wire from one. */
typedef struct enet_sender {
    struct enet_segment **ring; /* by number; NULL once acknowledged */
    uint32_t capacity;          /* zero or a power of two */
    uint32_t oldest, unsent, end;
    size_t held_bytes, in_flight_bytes;

    uint32_t round_trip_ms, deviation_ms; /* zero until measured */
    uint32_t timeouts;                    /* since the last acknowledgement */
    uint64_t resend_ms;                   /* when all that is in flight counts as lost */
    uint64_t progress_ms;                 /* the last acknowledgement, or the start of the wait */
    uint64_t newest_acked_ms;             /* the latest time of sending that has been echoed */
    bool has_gap;                         /* a command was acknowledged before an older one */
} enet_sender;

/* Takes a whole command, with its payload. */
typedef void enet_command_sink(void *context, const uint8_t *bytes, size_t size);

void enet_sender_free(enet_sender *self);

/* Copies a message, in commands that fit datagrams of `mtu` bytes. False, with nothing queued, when
 * memory runs out. */
bool enet_sender_queue(enet_sender *self, const uint8_t *bytes, size_t size, uint32_t mtu);

/* An acknowledgement on any channel measures the round trip. */
void enet_sender_acknowledge(enet_sender *self, const enet_command *ack, uint64_t now_ms);

/* Writes what counts as lost, and then what the window has room for. */
void enet_sender_write(enet_sender *self, uint64_t now_ms, enet_command_sink *write, void *context);

/* How long to wait for an acknowledgement, after `timeouts` that never came. */
uint32_t enet_sender_timeout_ms(const enet_sender *self);

static inline bool enet_sender_is_idle(const enet_sender *self)
{
    return self->oldest == self->end;
}

#endif
