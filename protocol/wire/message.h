/* An ordered batch of messages: how the parts that have no socket hear and speak. The zero bag is
 * empty, and a cleared one keeps its memory. */
#ifndef PROTOCOL_WIRE_MESSAGE_H
#define PROTOCOL_WIRE_MESSAGE_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <string.h>
#include <tickwire/cause.h>

typedef enum message_kind {
    MESSAGE_OPEN,
    MESSAGE_RELIABLE,
    MESSAGE_UNRELIABLE,
    MESSAGE_CLOSE, /* from a session, its payload is an `error`: see letter_reason */
    MESSAGE_LOST,  /* to a session, in place of a CLOSE: the client did not choose to go, and may
                     resume */
} message_kind;

/* A connection's low 16 bits are a slot, which no two open connections share. The rest tell it
 * from the slot's earlier holders. */
#define CONNECTION_SLOT(connection) ((connection)&0xffffU)

typedef struct message {
    message_kind kind;
    uint32_t connection;
    uint64_t time_us;
    const void *data; /* not aligned */
    size_t size;
} message;

/* Copies the payload of a CLOSE or a LOST from a session, and returns the copy. */
static inline const error *message_reason(const message *item, error *copy)
{
    return memcpy(copy, item->data, sizeof *copy);
}

typedef struct message_batch {
    ARRAY(uint8_t) bytes;
} message_batch;

/* Copies the letter and its payload. False when memory runs out. */
bool message_batch_add(message_batch *bag, const message *item);

/* Moves every letter of `from` to the end of `to`. False when memory runs out. */
bool message_batch_move(message_batch *to, message_batch *from);

/* Start `cursor` at zero. The payload stays valid until the bag changes. */
bool message_batch_next(const message_batch *bag, size_t *cursor, message *item);

void message_batch_clear(message_batch *bag);
void message_batch_free(message_batch *bag);

#endif
