/* A version is the state of one entity, as one audience receives it, from one tick on. Both ends
 * keep short chains of versions, and identify each by its tick. */
#ifndef PROTOCOL_CODEC_VERSION_H
#define PROTOCOL_CODEC_VERSION_H

#include "common/base/pool.h"
#include "protocol/codec/catalog.h"

#include <assert.h>

/* A version serves as a baseline for this many ticks after the next one replaced it. */
enum { VERSION_GRACE_TICKS = 64 };

typedef struct version {
    struct version *next; /* on the server the one before it, and on a client the one after */
    uint64_t tick;
    tw_entity parent;
    uint16_t word_count;
    bool takes_input; /* it takes its owner's inputs; set only if version_has_input_flag */
    uint8_t audience;
    uint8_t teleports; /* a count that wraps */
    uint16_t sharers;  /* references beyond the first; version_destroy drops one */
    uint32_t sequence; /* on a client: of the snapshot that first brought it */
    uint64_t words[];  /* for each component, in order: its number, then its block */
} version;

static inline size_t version_size(uint32_t word_count)
{
    return sizeof(version) + word_count * sizeof(uint64_t);
}

/* Copies `head`, unshared and unlinked, with uninitialised words. NULL when memory runs out. */
version *version_create(pool *blocks, const version *head, uint32_t word_count);
version *version_copy(pool *blocks, const version *original);

/* Adds a reference, for a user that never follows `next`. */
static inline version *version_share(version *self)
{
    assert(self->sharers < UINT16_MAX);
    self->sharers++;
    return self;
}

void version_destroy(pool *blocks, version *self);

/* Destroys the version and the rest of its chain. NULL is ignored. */
void version_destroy_chain(pool *blocks, version *first);

/* One component of a version. Past the last, `number` is PART_END and the layout is empty. */
typedef struct part {
    uint32_t number;
    uint32_t word; /* where its block starts */
    const layout *fields;
} part;

#define PART_END UINT32_MAX

static inline part part_at(const catalog *components, const version *self, uint32_t word)
{
    static const layout nothing;
    if (!self || word == self->word_count)
        return (part){ PART_END, word, &nothing };
    assert(word < self->word_count && self->words[word] < components->components.count);
    uint32_t number = (uint32_t)self->words[word];
    return (part){ number, word + 1,
                   &components->components.items[number].layouts[self->audience] };
}

/* A NULL version has no parts. */
static inline part part_first(const catalog *components, const version *self)
{
    return part_at(components, self, 0);
}

static inline part part_next(const catalog *components, const version *self, part previous)
{
    return part_at(components, self, previous.word + previous.fields->word_count);
}

/* Moves `cursor` on to the component, for walking two versions side by side. The component's
 * block, or NULL if this version lacks it. */
static inline const uint64_t *part_seek(const catalog *components, const version *self,
                                        part *cursor, uint32_t number)
{
    while (cursor->number < number)
        *cursor = part_next(components, self, *cursor);
    return cursor->number == number ? self->words + cursor->word : NULL;
}

/* NULL if `self` is NULL or lacks the component. */
static inline const uint64_t *version_block(const catalog *components, const version *self,
                                            uint32_t number)
{
    part cursor = part_first(components, self);
    return part_seek(components, self, &cursor, number);
}

uint32_t part_count(const catalog *components, const version *self);

/* Whether records for this audience carry the `takes_input` bit. */
static inline bool version_has_input_flag(const catalog *components, audience to)
{
    return components->predicted_count && to == AUDIENCE_OWNER;
}

/* Whether it takes its owner's inputs and has a predicted component. */
bool version_is_predicted(const catalog *components, const version *self);

/* Whether any trajectory of the block has a rate. */
bool part_moves(const layout *fields, const uint64_t *block);

void version_validate(const catalog *components, const version *self);

#endif
