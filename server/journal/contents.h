/* What a session's journal holds, apart from its steps. */
#ifndef SERVER_JOURNAL_CONTENTS_H
#define SERVER_JOURNAL_CONTENTS_H

#include "protocol/wire/control.h"
#include "server/journal/pending.h"

#include <tickwire/schema.h>

/* A writer always leaves this many zeros after its last record, unless it has given up. */
enum { JOURNAL_SPARE_BYTES = 16 };

typedef struct journal_header {
    char session[TW_MAX_NAME + 1];
    uint64_t code, settings; /* hashes of the game's files, and of what it was started with */
    uint64_t boot;           /* differs after the machine has restarted */
    bool follows_failure;    /* it began just before a tick in which this code had failed */
} journal_header;

void journal_header_write(const journal_header *header, control_writer *writer);

/* The saves that may be on the disk, each by the first bytes of its checksum. Zero is no save. */
typedef struct journal_saves {
    uint64_t written, next;
} journal_saves;

enum { JOURNAL_SAVES_BYTES = 16 };
void journal_saves_write(journal_saves saves, uint8_t payload[JOURNAL_SAVES_BYTES]);

typedef struct journal_contents {
    journal_header header;
    journal_bytes checkpoint, checkpoint_secrets;
    journal_reader steps; /* from the record after the checkpoint */
    journal_saves saves;  /* the latest */
    pending_list pending; /* including those that its ticks have taken */

    size_t size;           /* up to the end of the last good record */
    journal_status ending; /* what follows that */
    bool is_closed;
    bool is_cut; /* the session may have gone on without it */
} journal_contents;

typedef enum contents_status {
    CONTENTS_VALID,     /* as far as `size` */
    CONTENTS_NOT_BEGUN, /* its writer died before it took the place of the last journal */
    CONTENTS_DAMAGED,
    CONTENTS_FOREIGN, /* no journal, or one of another version */
    CONTENTS_NO_MEMORY,
} contents_status;

/* The contents point into the bytes. Only valid ones need freeing. */
contents_status journal_contents_read(journal_contents *self, journal_bytes file, error *problem);
void journal_contents_free(journal_contents *self);

#endif
