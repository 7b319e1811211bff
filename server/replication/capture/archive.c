#include "server/replication/capture/archive.h"

#include "common/base/prefetch.h"

#include <assert.h>

enum { PAGE_SIZE = 4096 };

/* The page's versions follow this header, from the next cache line on. */
struct archive_page {
    archive_page *newer;
    uint64_t closed_tick; /* none of its versions was replaced later */
    size_t size;
};

static bool add_page(archive *self, size_t wanted, uint64_t tick)
{
    while (self->oldest != self->newest &&
           tick - self->oldest->closed_tick >= VERSION_GRACE_TICKS) {
        archive_page *expired = self->oldest;
        assert(expired->closed_tick <= tick);
        self->oldest = expired->newer;
        pool_release(&self->pages, expired, expired->size);
    }

    size_t size = PAGE_SIZE;
    while (size < CACHE_LINE + wanted)
        size *= 2;
    archive_page *page = pool_allocate(&self->pages, size);
    if (!page)
        return false;

    *page = (archive_page){ .size = size };
    if (self->newest) {
        self->newest->newer = page;
        self->newest->closed_tick = tick;
    } else {
        self->oldest = page;
    }
    self->newest = page;
    self->unused = (char *)page + CACHE_LINE;
    self->unused_size = size - CACHE_LINE;
    return true;
}

version *archive_keep(archive *self, const version *replaced, uint64_t tick)
{
    assert(replaced->tick < tick);
    size_t size = version_size(replaced->word_count);
    if (size > self->unused_size && !add_page(self, size, tick))
        return NULL;
    version *copy = memcpy(self->unused, replaced, size);
    self->unused += size;
    self->unused_size -= size;
    prefetch(self->unused + size, 2 * CACHE_LINE);
    return copy;
}

void archive_free(archive *self)
{
    pool_free(&self->pages);
}
