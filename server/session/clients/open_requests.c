#include "server/session/clients/open_requests.h"

#include <string.h>

uint64_t open_requests_add(open_requests *self, open_request added)
{
    added.began_s = self->now_s;
    return array_push(&self->all, added) ? self->first_id + self->all.count - 1 : 0;
}

open_request *open_requests_find(const open_requests *self, uint64_t id)
{
    uint64_t index = id - self->first_id;
    return index < self->all.count && self->all.items[index].player ? &self->all.items[index]
                                                                    : NULL;
}

open_request *open_requests_oldest(open_requests *self)
{
    while (self->oldest < self->all.count && !self->all.items[self->oldest].player)
        self->oldest++;
    /* Compacts only when half have ended, so that each moves about once. */
    if (self->oldest > self->all.count / 2) {
        self->all.count -= self->oldest;
        memmove(self->all.items, self->all.items + self->oldest,
                self->all.count * sizeof(open_request));
        self->first_id += self->oldest;
        self->oldest = 0;
    }
    return self->oldest < self->all.count ? &self->all.items[self->oldest] : NULL;
}
