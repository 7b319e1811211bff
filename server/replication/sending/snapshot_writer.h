/* The progress of one call of snapshots_send, for the files that write its packets. */
#ifndef SERVER_REPLICATION_SENDING_SNAPSHOT_WRITER_H
#define SERVER_REPLICATION_SENDING_SNAPSHOT_WRITER_H

#include "server/replication/sending/worker.h"

typedef struct snapshot_writer {
    subscriber *client;
    const replicated_entities *entities;
    worker_state *worker;
    snapshot_header header;
    uint64_t now_us;
    uint32_t done;  /* how many of the chosen records are written */
    bool held_back; /* something waits for a large record */
} snapshot_writer;

/* Each function here returns false when memory runs out. */
static inline bool snapshot_writer_send(snapshot_writer *self, const uint8_t *bytes, size_t size)
{
    budget_spend(&self->client->budget, size);
    self->client->bytes_sent += size;
    message packet = { MESSAGE_UNRELIABLE, self->client->connection, .data = bytes, .size = size };
    return message_batch_add(&self->worker->outbox, &packet);
}

/* Call before the selection. Sends lost fragments again, and keeps their entries from being chosen.
 * Sets `reserved` to the bytes that a fragment is waiting for. */
bool large_records_continue(snapshot_writer *self, size_t *reserved);

/* Sends the next chosen record as a large record. */
bool large_records_start(snapshot_writer *self);

/* Call last. Makes the entries that wait for a large record pending again. */
void large_records_end_tick(subscriber *client);

#endif
