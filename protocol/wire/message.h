/* Messages, and batches of them. The parts that have no socket do all their input and output as
 * messages. A batch is plain bytes with no pointers, so it means the same in any process:
 *
 *     kind: u8   connection: u32   time_us: u64   size: u32   payload   ...   (little-endian)
 */
#ifndef PROTOCOL_WIRE_MESSAGE_H
#define PROTOCOL_WIRE_MESSAGE_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <string.h>
#include <tickwire/cause.h>

/* The numbers are part of the encoding. */
typedef enum message_kind {
    MESSAGE_OPEN,       /* into a session, its payload is a join request: see join.h */
    MESSAGE_RELIABLE,   /* a control message */
    MESSAGE_UNRELIABLE, /* a packet */
    MESSAGE_CLOSE,      /* out of a session, its payload is a cause (u8) and the reason's text */
    MESSAGE_LOST,       /* like CLOSE, but the client did not choose to go, and may resume */
    MESSAGE_CALL,       /* from a session to a service, on no connection: see server/calls/call.h */
    MESSAGE_REPLY,
    MESSAGE_GAME,       /* into a session, from another: see server/calls/game_message.h */
    MESSAGE_HANDOFF,    /* into a session, from its host: see server/calls/handoff.h */
    MESSAGE_GENERATION, /* out of a session, its payload is the cipher's next generation (u32) */
} message_kind;

typedef struct message {
    message_kind kind;
    uint32_t connection;
    uint64_t time_us;
    const void *data; /* borrowed, and not aligned */
    size_t size;
} message;

/* The zero batch is empty. */
typedef struct message_batch {
    ARRAY(uint8_t) bytes;
} message_batch;

/* Each appends to the batch, and is false when memory runs out. A move leaves `from` empty. */
bool message_batch_add(message_batch *batch, const message *item);
bool message_batch_add_reason(message_batch *batch, message_kind kind, uint32_t connection,
                              const error *reason);
bool message_batch_move(message_batch *to, message_batch *from);

/* Start `cursor` at zero. False at the end, or at a message that is cut short. The payload stays
 * valid until the batch changes. */
bool message_batch_next(const message_batch *batch, size_t *cursor, message *item);

/* Clearing keeps the memory. */
void message_batch_clear(message_batch *batch);
void message_batch_free(message_batch *batch);

/* Decodes the payload of a CLOSE or a LOST into `reason`, and returns it. */
const error *message_reason(const message *item, error *reason);

#endif
