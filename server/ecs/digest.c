/* A part's hash is the sum of a hash for each value, so a write replaces only one term. */
#include "server/ecs/digest.h"

#include "common/base/prefetch.h"
#include "common/base/random.h"
#include "server/ecs/dirty_set.h"
#include "server/ecs/hash.h"
#include "server/ecs/host.h"
#include "server/ecs/relation.h"

enum { PREFETCHED_WORDS = 4 }; /* of each dirty set */

/* Eight bytes of a value, of which the mask keeps those that fields describe. */
typedef struct masked_word {
    uint64_t mask;
    uint32_t offset;
} masked_word;

typedef struct digest_part {
    ecs_dirty_set written;
    uint32_t sum;
    bool is_flat;             /* it has no string or list, so `words` cover it */
    ecs_component *component; /* NULL for a relation, or if it is skipped */
    ARRAY(masked_word) words;
    index_map terms; /* by entity index */
} digest_part;

struct ecs_digest {
    ecs_storage *storage;
    uint32_t count; /* of the components and the relations */
    digest_part parts[];
};

static inline uint64_t load_word(const char *at, uint32_t value_size)
{
    uint64_t word = 0;
    if (value_size >= 8)
        memcpy(&word, at, 8);
    else if (value_size == 4)
        memcpy(&word, at, 4);
    else
        for (uint32_t i = 0; i < value_size; i++)
            word |= (uint64_t)(uint8_t)at[i] << 8 * i;
    return word;
}

/* Folds a wide product, so that each bit of both words reaches each bit of the result. */
static inline uint64_t absorb(uint64_t hash, uint64_t first, uint64_t second)
{
    __extension__ unsigned __int128 product =
        (unsigned __int128)(hash ^ first ^ 0x9e3779b97f4a7c15U) * (second ^ 0xbf58476d1ce4e5b9U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static ECS_NOINLINE uint64_t hash_any(const digest_part *part, uint64_t hash, const char *value)
{
    if (!part->is_flat)
        return ecs_hash_struct(hash, part->component->description, value);
    uint32_t size = part->component->size;
    for (const masked_word *word = part->words.items; word < part->words.items + part->words.count;
         word += 2)
        hash = absorb(hash, load_word(value + word[0].offset, size) & word[0].mask,
                      load_word(value + word[1].offset, size) & word[1].mask);
    return hash;
}

/* Most values are two words at most, and `load_size` is then a constant: 4, or 8 for any larger
 * size. Zero stands for any other value. Entities with consecutive indices tend to share a table.
 */
ECS_INLINE uint32_t update_terms(const ecs_storage *storage, const digest_part *part,
                                 uint32_t first, uint64_t bits, uint32_t *restrict terms,
                                 uint32_t load_size)
{
    const ecs_record *records = storage->records.items + first;
    const masked_word low = part->words.items[0], high = part->words.items[1];
    const size_t size = part->component->size;
    const char *column = NULL;
    uint32_t table = ECS_FREE, change = 0;
    for (; bits; bits &= bits - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(bits);
        if (records[bit].table != table)
            column = ecs_values_in(part->component, table = records[bit].table);
        const char *value = ECS_LIKELY(column) ? column + records[bit].row * size
                                               : ecs_value(storage, first + bit, part->component);
        uint64_t seed =
            ((uint64_t)records[bit].generation << 32 | (first + bit)) * 0x94d049bb133111ebU;
        uint32_t term = 0;
        if (ECS_LIKELY(value))
            term =
                (uint32_t)(load_size
                               ? absorb(seed, load_word(value + low.offset, load_size) & low.mask,
                                        load_word(value + high.offset, load_size) & high.mask)
                               : hash_any(part, seed, value));
        change += term - terms[bit];
        terms[bit] = term;
    }
    return change;
}

static bool update_word(const ecs_storage *storage, digest_part *part, uint32_t word)
{
    uint32_t first = word * 64, size = part->component->size;
    if (!index_map_reserve(&part->terms, first))
        return false;
    uint32_t *terms = index_map_at(&part->terms, first);
    uint64_t bits = part->written.words.items[word];
    bool is_small = part->is_flat && part->words.count == 2;
    if (is_small && size >= 8)
        part->sum += update_terms(storage, part, first, bits, terms, 8);
    else if (is_small && size == 4)
        part->sum += update_terms(storage, part, first, bits, terms, 4);
    else
        part->sum += update_terms(storage, part, first, bits, terms, 0);
    part->written.words.items[word] = 0;
    return true;
}

static bool update_part(const ecs_storage *storage, digest_part *part)
{
    uint64_t *summary = part->written.summary.items;
    for (uint32_t at = 0; at < part->written.summary.count; at++)
        for (; summary[at]; summary[at] &= summary[at] - 1)
            if (!update_word(storage, part, at * 64 + (uint32_t)__builtin_ctzll(summary[at])))
                return false;
    return true;
}

/* Among many small worlds, all of this has left the cache since the last update. Each pass loads
 * what the one before it points to, for all parts at once, so that their misses overlap. */
static void prefetch_parts(const ecs_digest *self)
{
    const digest_part *end = self->parts + self->count;
    for (const digest_part *part = self->parts; part < end; part++) {
        prefetch(part->written.summary.items, 1);
        if (part->terms.pages.count) {
            prefetch(part->terms.pages.items, 1);
            prefetch(part->words.items, 1);
        }
    }
    for (const digest_part *part = self->parts; part < end; part++) {
        uint64_t summary = part->component ? part->written.summary.items[0] : 0;
        for (uint32_t word = 0; word < PREFETCHED_WORDS; word++)
            if (summary >> word & 1 && index_map_covers(&part->terms, word * 64))
                prefetch(index_map_at(&part->terms, word * 64), 64 * sizeof(uint32_t));
    }
}

bool ecs_digest_update(ecs_digest *self, uint32_t *hashes)
{
    const ecs_storage *storage = self->storage;
    prefetch_parts(self);
    for (uint32_t i = 0; i < self->count; i++) {
        if (!update_part(storage, &self->parts[i]))
            return false;
        hashes[i] = self->parts[i].sum;
    }
    uint64_t ids = (uint64_t)storage->entity_count << 32 | storage->first_free;
    hashes[self->count] = (uint32_t)random_mix(random_mix(ids) + storage->owner.random);
    return true;
}

/* A removal counts as a write, which the next update finds to be of no value. */
static void on_removed(const tw_notice *notice)
{
    ecs_dirty_add(&((digest_part *)notice->context)->written, ecs_index(notice->entity));
}

static uint32_t hash_pair(uint32_t source, uint32_t target)
{
    return (uint32_t)random_mix(((uint64_t)source << 32 | target) + 1);
}

static void on_pair_added(const tw_notice *notice)
{
    ((digest_part *)notice->context)->sum +=
        hash_pair(ecs_index(notice->entity), ecs_index(notice->target));
}

static void on_pair_removed(const tw_notice *notice)
{
    ((digest_part *)notice->context)->sum -=
        hash_pair(ecs_index(notice->entity), ecs_index(notice->target));
}

/* The last word overlaps the one before it, so that no load passes the end of a value. Empty words
 * make up an even number. */
static bool plan_words(digest_part *part)
{
    uint32_t size = part->component->size;
    uint8_t *mask = ecs_described_bytes(part->component->description, &part->is_flat);
    bool planned = mask;
    for (uint32_t at = 0; planned && part->is_flat && at < size; at += 8) {
        uint32_t offset = at + 8 <= size || size < 8 ? at : size - 8;
        masked_word word = { load_word((const char *)mask + offset, size), offset };
        planned = !word.mask || array_push(&part->words, word);
    }
    free(mask);
    uint32_t count = part->words.count;
    return planned && array_extend(&part->words, count ? count + count % 2 : 2);
}

static bool follow_component(ecs_storage *storage, digest_part *part, ecs_component *component)
{
    part->component = component;
    return plan_words(part) && ecs_dirty_init(storage, &part->written, ECS_WRITE) &&
           ecs_dirty_subscribe(storage, &part->written, component) &&
           array_push(&component->observers,
                      (tw_observer){ .on_remove = on_removed, .context = part });
}

static bool follow_relation(const ecs_storage *storage, digest_part *part, ecs_relation *relation)
{
    for (uint32_t index = 0; relation->links.count && index < storage->records.count; index++)
        for (uint32_t link = ecs_link_first(relation, ECS_SOURCE, index); link;
             link = ecs_link_next(relation, ECS_SOURCE, link))
            part->sum += hash_pair(index, ecs_link_end(relation, ECS_TARGET, link));
    return array_push(
        &relation->observers,
        (tw_observer){ .on_add = on_pair_added, .on_remove = on_pair_removed, .context = part });
}

ecs_digest *ecs_digest_open(tw_world *world, bool (*skips)(void *context, uint32_t number),
                            void *context)
{
    ecs_storage *storage = world->storage;
    uint32_t components = storage->component_count, count = components + storage->relation_count;
    ecs_digest *self = calloc(1, sizeof *self + count * sizeof(digest_part));
    if (!self)
        return NULL;
    *self = (ecs_digest){ storage, count };

    bool opened = true;
    for (uint32_t i = 0; opened && i < components; i++)
        opened = skips(context, i) ||
                 follow_component(storage, &self->parts[i], &storage->components[i]);
    for (uint32_t i = components; opened && i < count; i++)
        opened = follow_relation(storage, &self->parts[i], &storage->relations[i - components]);
    if (opened)
        return self;
    ecs_digest_close(self);
    return NULL;
}

static void remove_observer(ecs_observers *observers, const digest_part *part)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < observers->count; i++)
        if (observers->items[i].context != part)
            observers->items[kept++] = observers->items[i];
    observers->count = kept;
}

void ecs_digest_close(ecs_digest *self)
{
    for (uint32_t i = 0; self && i < self->count; i++) {
        ecs_storage *storage = self->storage;
        digest_part *part = &self->parts[i];
        if (i >= storage->component_count)
            remove_observer(&storage->relations[i - storage->component_count].observers, part);
        if (!part->component)
            continue;
        remove_observer(&part->component->observers, part);
        ecs_dirty_release(storage, &part->written, part->component);
        array_free(&part->words);
        index_map_free(&part->terms);
    }
    free(self);
}
