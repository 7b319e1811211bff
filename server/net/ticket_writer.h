/* Keeps the file of used tickets up to date with the set, from libuv's pool, one write at a time.
 * Call it from the loop's thread. */
#ifndef SERVER_NET_TICKET_WRITER_H
#define SERVER_NET_TICKET_WRITER_H

#include "server/connection/used_tickets.h"

#include <uv.h>

typedef struct ticket_writer ticket_writer;

/* Called when the write of this version of the set has ended, even if it failed. */
typedef void ticket_writer_callback(void *context, uint64_t version);

/* Fills the set from the file, and so waits for the disk. The set must outlive the writer. */
ticket_writer *ticket_writer_open(uv_loop_t *loop, const char *state_dir, used_tickets *set,
                                  ticket_writer_callback *on_written, void *context,
                                  error *problem);

/* Starts a write if one is needed and none is under way. Returns whether one is under way. */
bool ticket_writer_update(ticket_writer *self);

/* No write may be under way. NULL is allowed. */
void ticket_writer_close(ticket_writer *self);

#endif
