/* Keeps replaced versions for as long as they may serve as baselines. They are stored in the order
 * of replacement, so the few that clients still use are close together in memory, and a whole page
 * expires at once. */
#ifndef SERVER_REPLICATION_CAPTURE_ARCHIVE_H
#define SERVER_REPLICATION_CAPTURE_ARCHIVE_H

#include "protocol/codec/version.h"

typedef struct archive_page archive_page;

/* The zero archive is empty. */
typedef struct archive {
    archive_page *oldest, *newest;
    char *unused; /* the rest of the newest page */
    size_t unused_size;
    pool pages;
} archive;

/* Returns a copy that is valid for VERSION_GRACE_TICKS from `tick`. NULL when memory runs out. */
version *archive_keep(archive *self, const version *replaced, uint64_t tick);

void archive_free(archive *self);

#endif
