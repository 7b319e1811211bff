#include "protocol/codec/version.h"

_Static_assert(TW_MAX_SYNCED_BYTES + CATALOG_MAX_COMPONENTS <= UINT16_MAX,
               "words must be countable");

version *version_create(pool *blocks, uint32_t word_count)
{
    version *made = pool_take(blocks, version_size(word_count));
    if (made)
        *made = (version){ .word_count = (uint16_t)word_count };
    return made;
}

version *version_copy(pool *blocks, const version *original)
{
    version *copy = pool_take(blocks, version_size(original->word_count));
    if (copy) {
        memcpy(copy, original, version_size(original->word_count));
        copy->next = NULL;
        copy->sharers = 0;
    }
    return copy;
}

void version_destroy(pool *blocks, version *self)
{
    if (self->sharers)
        self->sharers--;
    else
        pool_give(blocks, self, version_size(self->word_count));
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
    if (!self->steered)
        return false;
    for (part at = part_first(components, self); at.number != PART_END;
         at = part_next(components, self, at))
        if (components->components.items[at.number].description->predicted)
            return true;
    return false;
}

bool part_moves(const layout *shape, const uint64_t *block)
{
    for (uint32_t i = 0; shape->trajectory_count && i < shape->leaves.count; i++) {
        const leaf *each = &shape->leaves.items[i];
        if (each->kind == LEAF_TRAJECTORY && block[each->word + TRAJECTORY_RATE])
            return true;
    }
    return false;
}
