#include "tools/bot/player/component_bytes.h"

#include "common/base/text.h"

#include <string.h>

static component_total *find_or_add(component_totals *self, const char *name)
{
    component_total added = { 0 };
    text_copy_printable(added.name, sizeof added.name, name, strlen(name));
    for (uint32_t i = 0; i < self->count; i++)
        if (strcmp(self->items[i].name, added.name) == 0)
            return &self->items[i];
    return array_push(self, added) ? &self->items[self->count - 1] : NULL;
}

bool component_totals_add(component_totals *self, const tw_client *client, double weight)
{
    const tw_component *component;
    for (uint32_t i = 0; (component = tw_client_component_at(client, i)); i++) {
        component_total *row = find_or_add(self, component->name);
        if (!row)
            return false;
        row->bytes += weight * (double)tw_client_bytes_of(client, component->name);
    }
    return true;
}

static int compare_totals(const void *left, const void *right)
{
    const component_total *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->name, b->name);
}

void component_totals_sort(component_totals *self)
{
    if (self->count)
        qsort(self->items, self->count, sizeof *self->items, compare_totals);
    while (self->count && self->items[self->count - 1].bytes <= 0)
        self->count--;
}
