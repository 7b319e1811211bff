#include "protocol/codec/version.h"

_Static_assert(TW_MAX_SYNCED_BYTES + CATALOG_MAX_COMPONENTS <= UINT16_MAX,
               "word_count must fit 16 bits");

version *version_create(pool *blocks, const version *head, uint32_t word_count)
{
    assert(word_count <= UINT16_MAX);
    version *self = pool_allocate(blocks, version_size(word_count));
    if (self) {
        *self = *head;
        self->next = NULL;
        self->word_count = (uint16_t)word_count;
        self->sharers = 0;
    }
    return self;
}

version *version_copy(pool *blocks, const version *original)
{
    version *copy = version_create(blocks, original, original->word_count);
    if (copy)
        memcpy(copy->words, original->words, original->word_count * sizeof *copy->words);
    return copy;
}

void version_destroy(pool *blocks, version *self)
{
    if (self->sharers)
        self->sharers--;
    else
        pool_release(blocks, self, version_size(self->word_count));
}

void version_destroy_chain(pool *blocks, version *first)
{
    for (version *next; first; first = next) {
        next = first->next;
        version_destroy(blocks, first);
    }
}

uint32_t part_count(const catalog *components, const version *self)
{
    uint32_t count = 0;
    for (part at = part_first(components, self); at.number != PART_END;
         at = part_next(components, self, at))
        count++;
    return count;
}

bool version_is_predicted(const catalog *components, const version *self)
{
    for (part at = part_first(components, self); self->takes_input && at.number != PART_END;
         at = part_next(components, self, at))
        if (components->components.items[at.number].description->predicted)
            return true;
    return false;
}

bool part_moves(const layout *fields, const uint64_t *block)
{
    for (uint32_t i = 0; fields->trajectory_count && i < fields->leaves.count; i++) {
        const leaf *each = &fields->leaves.items[i];
        if (each->kind == LEAF_TRAJECTORY && block[each->word + TRAJECTORY_RATE])
            return true;
    }
    return false;
}
