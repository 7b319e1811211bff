/* The versions that newer ones have replaced, for as long as they may serve as baselines. They lie
 * in the order of their replacement, so the few that clients still build on lie together, and they
 * expire a page at a time. */
#ifndef SERVER_REPLICATION_ARCHIVE_H
#define SERVER_REPLICATION_ARCHIVE_H

#include "protocol/codec/version.h"

typedef struct archive_page archive_page;

/* The zero archive is empty. */
typedef struct archive {
    archive_page *oldest, *newest;
    char *unused; /* the rest of the newest page */
    size_t unused_size;
    pool pages;
} archive;

/* A copy that lasts for VERSION_GRACE_TICKS from `tick`, or NULL when memory runs out. */
version *archive_keep(archive *self, const version *replaced, uint64_t tick);

void archive_free(archive *self);

#endif
