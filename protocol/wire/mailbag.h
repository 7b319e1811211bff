/* An ordered batch of messages: how the parts that have no socket hear and speak. The zero bag is
 * empty, and a cleared one keeps its memory. */
#ifndef PROTOCOL_WIRE_MAILBAG_H
#define PROTOCOL_WIRE_MAILBAG_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <string.h>
#include <tickwire/cause.h>

typedef enum letter_kind {
    LETTER_OPEN,
    LETTER_RELIABLE,
    LETTER_UNRELIABLE,
    LETTER_CLOSE, /* from a session, its payload is an `error`: see letter_reason */
    LETTER_LOST,  /* to a session, in place of a CLOSE: the client did not choose to go, and may
                     resume */
} letter_kind;

/* A connection's low 16 bits are a slot, which no two open connections share. The rest tell it
 * from the slot's earlier holders. */
#define CONNECTION_SLOT(connection) ((connection)&0xffffU)

typedef struct letter {
    letter_kind kind;
    uint32_t connection;
    uint64_t time_us;
    const void *data; /* not aligned */
    size_t size;
} letter;

/* Copies the payload of a CLOSE or a LOST from a session, and returns the copy. */
static inline const error *letter_reason(const letter *item, error *copy)
{
    return memcpy(copy, item->data, sizeof *copy);
}

typedef struct mailbag {
    ARRAY(uint8_t) bytes;
} mailbag;

/* Copies the letter and its payload. False when memory runs out. */
bool mailbag_post(mailbag *bag, const letter *item);

/* Moves every letter of `from` to the end of `to`. False when memory runs out. */
bool mailbag_pour(mailbag *to, mailbag *from);

/* Start `cursor` at zero. The payload stays valid until the bag changes. */
bool mailbag_next(const mailbag *bag, size_t *cursor, letter *item);

void mailbag_clear(mailbag *bag);
void mailbag_free(mailbag *bag);

#endif
