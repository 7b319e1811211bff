/* Writes lines to a descriptor from a thread of its own, so that a stalled pipe, terminal or disk
 * stops no other thread. O_NONBLOCK would not do: it has no effect on a file, and other processes
 * share the flag. Any thread may call these. */
#ifndef COMMON_CLI_OUTPUT_QUEUE_H
#define COMMON_CLI_OUTPUT_QUEUE_H

#include "common/base/error.h"

#include <stddef.h>

enum { OUTPUT_QUEUE_BYTES = 4 << 20 };

typedef struct output_queue output_queue;

/* Called on the queue's thread, once it can write again after lines were dropped. */
typedef void output_drop_callback(int descriptor, uint64_t lines);

/* The queue lasts as long as the process. Its thread takes no signal. */
output_queue *output_queue_start(int descriptor, output_drop_callback *on_drops, error *problem);

/* Drops what does not fit. It waits only briefly, and only for a reader that has kept up so far. */
void output_queue_write(output_queue *self, const char *bytes, size_t size);

/* For a line that tells of drops. It has space kept for it, and never waits for the reader. */
void output_queue_write_notice(output_queue *self, const char *line, size_t size);

/* Waits until all is written, for up to 5 s, but gives up after 1 s without progress and then
 * returns false. Safe in a signal handler. */
bool output_queue_flush(output_queue *self);

/* For the handler of a fatal signal: flushes, and lets no other line follow this one meanwhile. */
void output_queue_write_last(output_queue *self, const char *line, size_t size);

uint64_t output_queue_dropped_lines(const output_queue *self);

#endif
