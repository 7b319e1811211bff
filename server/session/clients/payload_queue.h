/* The payloads that one client has yet to get, and which chunks of the first are under way. */
#ifndef SERVER_SESSION_CLIENTS_PAYLOAD_QUEUE_H
#define SERVER_SESSION_CLIENTS_PAYLOAD_QUEUE_H

#include "protocol/codec/payload.h"
#include "server/replication/replication.h"

/* Bytes that queues share. Their session frees them when they have no users. */
typedef struct shared_payload {
    uint32_t users, size;
    uint8_t bytes[];
} shared_payload;

typedef struct queued_payload {
    shared_payload *contents;
    char name[TW_MAX_NAME + 1];
} queued_payload;

typedef enum chunk_state { CHUNK_UNDER_WAY, CHUNK_LOST, CHUNK_ARRIVED } chunk_state;

typedef struct sent_chunk {
    uint32_t tick, time_us; /* the low bits of each */
    chunk_state state;
} sent_chunk;

typedef struct payload_queue {
    ARRAY(queued_payload) waiting;
    size_t waiting_bytes;
    double credit; /* bytes of the budget that were taken for chunks, and not yet used */

    /* Of the first that waits. */
    payload_header header;
    bool announced, accepted; /* on this connection; the client has answered with a receipt */
    bool is_unknown;          /* how far the client had come before the server restarted */
    uint32_t first, next;     /* the first chunk that is missing, and the first never sent */
    uint32_t cursor;          /* no chunk before this one is known to be lost */
    sent_chunk *window;       /* by chunk, wrapped at PAYLOAD_WINDOW */
} payload_queue;

/* Leaves the zero queue, which is empty. */
void payload_queue_free(payload_queue *self);

/* `name` is checked already. False when memory runs out. */
bool payload_queue_push(payload_queue *self, const char *name, shared_payload *contents);

/* For a new connection: the first payload is announced again, and goes on where it was. */
void payload_queue_rewind(payload_queue *self);

/* After a replay, which sends no chunks: the first payload goes on where the client says. */
void payload_queue_forget_progress(payload_queue *self);

/* The first payload has arrived. */
void payload_queue_remove_first(payload_queue *self);

/* Writes the first payload's announcement. False if there is none to make. */
bool payload_queue_announce(payload_queue *self, control_writer *writer, uint32_t max_packet_size);

/* Finds a chunk that was lost, or else a new one. False if none may be sent now. */
bool payload_queue_peek(payload_queue *self, payload_chunk *chunk);
void payload_queue_mark_sent(payload_queue *self, const payload_chunk *chunk, uint64_t tick,
                             uint64_t now_us);

/* Tells `link`, if it is given, what became of each chunk. False if the receipt is for what was
 * never sent. */
bool payload_queue_take_receipt(payload_queue *self, const payload_receipt *receipt,
                                uint64_t arrived_us, subscriber *link);

#endif
