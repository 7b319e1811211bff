/* The journal's format: a preamble, and then records with checksums. It is written to memory and
 * read from memory, with no file or clock. docs/formats.md describes it. */
#ifndef SERVER_JOURNAL_RECORD_H
#define SERVER_JOURNAL_RECORD_H

#include "common/base/array.h"
#include "common/base/error.h"

enum { JOURNAL_VERSION = 1, JOURNAL_PREAMBLE_BYTES = 28, JOURNAL_MAX_PAYLOAD = INT32_MAX };

/* The numbers are part of the format. A reader skips the kinds that it does not know. */
typedef enum journal_kind {
    JOURNAL_HEADER = 1,     /* a control message that says whose journal this is */
    JOURNAL_CHECKPOINT = 2, /* a save that restores a session exactly */
    JOURNAL_STEPS = 3,      /* ticks and edits that have finished */
    JOURNAL_UNFINISHED = 4, /* the step in which the session crashed */
    JOURNAL_SECRETS = 5,    /* what was left out of the next record: see secrets.h */
    JOURNAL_SAVES = 6,      /* the saves that it is newer than; without one it was never begun */
    JOURNAL_PENDING = 7,    /* see pending.h */
    JOURNAL_CLOSED = 8,     /* the session ran no later step */
} journal_kind;

/* Random for each journal, so that the records of another fail their checksums. It is no secret. */
typedef struct journal_key {
    uint8_t bytes[16];
} journal_key;

typedef struct journal_bytes {
    const void *data;
    size_t size;
} journal_bytes;

typedef struct journal_record {
    journal_kind kind;
    journal_bytes payload; /* borrowed, and not aligned */
} journal_record;

/* ---- Writing ---- */

void journal_write_preamble(uint8_t to[JOURNAL_PREAMBLE_BYTES], const journal_key *key);

/* A record's payload is its parts, one after another. `to` must have room for its size. */
size_t journal_record_size(const journal_bytes *parts, size_t count);
void journal_write_record(uint8_t *to, const journal_key *key, journal_kind kind,
                          const journal_bytes *parts, size_t count);

/* ---- Reading ---- */

typedef struct journal_reader {
    const uint8_t *bytes;
    size_t size;
    size_t offset; /* of the next record; to seek, set it to a value that it has had */
    journal_key key;
} journal_reader;

/* False if the bytes are no journal, or one of a later version. They must outlive the reader. */
bool journal_reader_open(journal_reader *self, const void *bytes, size_t size, error *problem);

typedef enum journal_status {
    JOURNAL_RECORD,
    JOURNAL_END,     /* nothing follows, or only zeros */
    JOURNAL_TORN,    /* the last record was not written to its end */
    JOURNAL_DAMAGED, /* a record was written to its end, and is wrong */
} journal_status;

/* Moves on only if it gives a record. */
journal_status journal_read(journal_reader *self, journal_record *record);

#endif
