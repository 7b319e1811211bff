/* Puts the server's payloads together from their chunks, one payload at a time. */
#ifndef CLIENT_LIB_CORE_DOWNLOAD_H
#define CLIENT_LIB_CORE_DOWNLOAD_H

#include "client_lib/core/render_state.h"
#include "protocol/codec/payload.h"

typedef struct partial_payload {
    struct partial_payload *next; /* among those that this poll has finished with */
    payload_header header;
    tw_payload shown;
    uint32_t first; /* the first chunk that is missing */
    bool *arrived;  /* by chunk */
    alignas(HEAP_ALIGNMENT) uint8_t bytes[];
} partial_payload;

/* The zero value awaits the first payload. */
typedef struct download {
    partial_payload *current;  /* optional */
    partial_payload *finished; /* the program may read these until the next poll */
    uint32_t whole_count;
    bool announced;      /* on this connection, since the last welcome */
    bool has_progress;   /* that the program has not been told of */
    bool is_receipt_due; /* at once */
    uint64_t receipt_tick, next_receipt_us;
} download;

void download_free(download *self);
void download_begin_poll(download *self);

/* Drops what is not whole, for another session, which numbers its payloads from zero. */
void download_restart(download *self);

/* Each may add a TW_PAYLOAD to the changes. */
bool download_receive_header(download *self, const control_message *parsed, render_state *render,
                             error *problem);
bool download_receive_chunk(download *self, const payload_chunk *chunk, render_state *render,
                            error *problem);

/* Once a poll. False when memory runs out. */
bool download_report_progress(download *self, render_state *render);

/* `tick` is of the newest snapshot. False if no receipt is due. */
bool download_write_receipt(download *self, control_writer *writer, uint64_t tick, uint64_t now_us);

#endif
