#include "tools/bot/shares.h"

#include "common/base/text.h"

#include <string.h>

static share *find_or_add(shares *self, const char *name)
{
    share added = { 0 };
    text_copy_printable(added.name, sizeof added.name, name, strlen(name));
    for (uint32_t i = 0; i < self->count; i++)
        if (strcmp(self->items[i].name, added.name) == 0)
            return &self->items[i];
    return array_push(self, added) ? &self->items[self->count - 1] : NULL;
}

bool shares_add(shares *self, const tw_client *client, double weight)
{
    const tw_component *each;
    for (uint32_t i = 0; (each = tw_client_component_at(client, i)); i++) {
        share *row = find_or_add(self, each->name);
        if (!row)
            return false;
        row->bytes += weight * (double)tw_client_bytes_of(client, each->name);
    }
    return true;
}

static int compare_shares(const void *left, const void *right)
{
    const share *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->name, b->name);
}

void shares_rank(shares *self)
{
    if (self->count)
        qsort(self->items, self->count, sizeof *self->items, compare_shares);
    while (self->count && self->items[self->count - 1].bytes <= 0)
        self->count--;
}
