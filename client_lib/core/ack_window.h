/* Records which snapshots have arrived, to acknowledge them and to tell whether any is missing. */
#ifndef CLIENT_LIB_CORE_ACK_WINDOW_H
#define CLIENT_LIB_CORE_ACK_WINDOW_H

#include "protocol/codec/packet.h"

enum { ACK_WINDOW_SIZE = 2 * PACKET_WINDOW };

/* The zero value is the start of a connection. */
typedef struct ack_window {
    bool received[ACK_WINDOW_SIZE]; /* by sequence number, wrapped */
    uint32_t first;                 /* the oldest for which the server awaits an ack */
    uint32_t next;                  /* one past the newest known to have been sent */
    bool tick_ended;                /* the last snapshot of the newest tick has arrived */
    bool held_back; /* on that tick, the server had records that it could not send */
} ack_window;

/* Adds a snapshot of the newest tick. False for a duplicate. */
bool ack_window_add(ack_window *self, const snapshot_header *header);

/* Whether everything sent up to the newest tick has arrived. Snapshots before `first` were either
 * received or sent again, so only the later ones can be missing. */
bool ack_window_has_all_sent(const ack_window *self);

/* The same, and the server held nothing back. */
static inline bool ack_window_is_complete(const ack_window *self)
{
    return !self->held_back && ack_window_has_all_sent(self);
}

void ack_window_write(const ack_window *self, client_packet *packet);

#endif
