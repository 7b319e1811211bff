/* The receiving half of the reliable channel: puts commands in order, and joins fragments. It holds
 * only bytes that have arrived, whatever size a fragment claims for its message. */
#ifndef PROTOCOL_ENET_ENET_RECEIVER_H
#define PROTOCOL_ENET_ENET_RECEIVER_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "protocol/enet/enet_format.h"

typedef ARRAY(uint8_t) enet_bytes;

/* A zeroed receiver is ready. */
typedef struct enet_receiver {
    uint16_t last;        /* the sequence number up to which all has been taken */
    enet_command **early; /* a ring of those that came before their turn; NULL if there are none */
    size_t early_bytes;
    enet_bytes partial; /* the fragments so far */
} enet_receiver;

typedef enum enet_arrival {
    ENET_IN_TURN, /* give it to enet_receiver_take */
    ENET_KEPT,    /* for later; or it is a duplicate */
    ENET_REFUSED, /* there is no space, so it must not be acknowledged */
} enet_arrival;

void enet_receiver_free(enet_receiver *self);

/* For an ENET_RELIABLE or an ENET_FRAGMENT. The limit never refuses the one that is missing. */
enet_arrival enet_receiver_sort(enet_receiver *self, const enet_command *command,
                                size_t max_early_bytes);

/* A kept command whose turn has come, for the caller to take and then to free; or NULL. */
enet_command *enet_receiver_next(enet_receiver *self);

/* Takes the command whose turn it is. If it is the last fragment of a message, `whole` gets that
 * message, for the caller to free. */
bool enet_receiver_take(enet_receiver *self, const enet_command *command, size_t max_message_bytes,
                        enet_bytes *whole, error *problem);

#endif
