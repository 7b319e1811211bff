#include "protocol/codec/block.h"

#include "protocol/codec/quat_code.h"
#include "protocol/codec/trajectory_code.h"
#include "protocol/codec/vector_code.h"

enum {
    FAN_OUT = RESIDUALS_MAX,
    MAX_PLAIN_WIDTH = 10, /* a narrower integer is cheaper as its value than as a difference */
    ORDER_INTEGER = 4,
    ORDER_STEPS = 5,
    ORDER_INDEX = 10,
    ORDER_GENERATION = 2,
    ORDER_LENGTH = 3,
};

void block_put_entity(bit_writer *writer, tw_entity entity)
{
    bits_put_number(writer, entity & UINT32_MAX, ORDER_INDEX);
    bits_put_number(writer, entity >> 32, ORDER_GENERATION);
}

tw_entity block_get_entity(bit_reader *reader)
{
    uint64_t index = bits_get_number(reader, ORDER_INDEX);
    uint64_t generation = bits_get_number(reader, ORDER_GENERATION);
    reader->failed |= (index | generation) > UINT32_MAX;
    return generation << 32 | index;
}

static unsigned difference_order(const leaf *self, bool fresh)
{
    if (self->kind == LEAF_INTEGER)
        return ORDER_INTEGER;
    return fresh ? leaf_fresh_order(self) : ORDER_STEPS;
}

static bool is_plain(const leaf *self)
{
    return self->kind == LEAF_INTEGER && self->width <= MAX_PLAIN_WIDTH;
}

/* The zero of an element past the end of a list may be out of range. It goes as the nearest value
 * in range, which is what the reader makes of a zero too. */
static uint64_t plain_code(const leaf *self, uint64_t word)
{
    return leaf_clamp_integer(self, word) - self->range.integer.low;
}

static trajectory_context context_of(const leaf *self, const baseline *base)
{
    if (!base->block)
        return (trajectory_context){ .fresh = true, .fresh_order = leaf_fresh_order(self) };
    const uint64_t *old = base->block + self->word;
    return (trajectory_context){ .value = trajectory_at(old, base->elapsed),
                                 .rate = old[TRAJECTORY_RATE] };
}

static void put_string(bit_writer *writer, const char *text)
{
    size_t length = strlen(text);
    bits_put_number(writer, length, ORDER_LENGTH);
    for (size_t i = 0; i < length; i++)
        bits_put(writer, (uint8_t)text[i], 8);
}

static void get_string(bit_reader *reader, const leaf *self, uint64_t *words)
{
    uint64_t length = bits_get_number(reader, ORDER_LENGTH);
    reader->failed |= length >= self->size;
    memset(words, 0, leaf_word_count(self) * sizeof *words);
    for (size_t i = 0; i < length && !reader->failed; i++)
        ((uint8_t *)words)[i] = (uint8_t)bits_get(reader, 8);
}

static void put_leaf(bit_writer *writer, const leaf *self, const uint64_t *block,
                     const baseline *base)
{
    const uint64_t *words = block + self->word;
    switch (self->kind) {
    case LEAF_TRAJECTORY:
        trajectory_encode(writer, words, context_of(self, base));
        break;
    case LEAF_ENTITY:
        block_put_entity(writer, words[0]);
        break;
    case LEAF_EXACT:
        bits_put_wide(writer, words[0], 8 * self->size);
        break;
    case LEAF_QUAT:
        assert(words[0] >> (2 + 3U * self->width) == 0);
        if (base->adaptive && base->block)
            quat_encode(writer, self, words[0], base);
        else
            bits_put_wide(writer, words[0], 2 + 3U * self->width);
        break;
    case LEAF_EXACT_QUAT:
        bits_put_wide(writer, words[0], 64);
        bits_put_wide(writer, words[1], 64);
        break;
    case LEAF_STRING:
        put_string(writer, (const char *)words);
        break;
    default:
        if (is_plain(self))
            bits_put(writer, plain_code(self, words[0]), self->width);
        else
            bits_put_number(writer,
                            bits_zigzag(words[0] - (base->block ? base->block[self->word] : 0)),
                            difference_order(self, !base->block));
    }
}

/* The block already holds what the baseline predicts. */
static void get_leaf(bit_reader *reader, const leaf *self, uint64_t *block, const baseline *base)
{
    uint64_t *words = block + self->word;
    switch (self->kind) {
    case LEAF_TRAJECTORY:
        trajectory_decode(reader, words, context_of(self, base));
        break;
    case LEAF_ENTITY:
        words[0] = block_get_entity(reader);
        break;
    case LEAF_EXACT:
        words[0] = bits_get(reader, 8 * self->size);
        break;
    case LEAF_QUAT:
        words[0] = base->adaptive && base->block ? quat_decode(reader, self, base)
                                                 : bits_get(reader, 2 + 3U * self->width);
        break;
    case LEAF_EXACT_QUAT:
        words[0] = bits_get(reader, 64);
        words[1] = bits_get(reader, 64);
        break;
    case LEAF_STRING:
        get_string(reader, self, words);
        break;
    default:
        if (is_plain(self))
            words[0] = self->range.integer.low + bits_get(reader, self->width);
        else
            words[0] +=
                bits_unzigzag(bits_get_number(reader, difference_order(self, !base->block)));
    }
}

static inline bool leaf_differs(const leaf *self, const uint64_t *block, const baseline *base)
{
    const uint64_t *words = block + self->word;
    const uint64_t *old = base->block ? base->block + self->word : NULL;
    if (old && self->kind == LEAF_TRAJECTORY)
        return (words[TRAJECTORY_RATE] != old[TRAJECTORY_RATE]) |
               (words[TRAJECTORY_VALUE] != trajectory_at(old, base->elapsed));
    for (uint32_t i = 0; i < leaf_word_count(self); i++)
        if (words[i] != (old ? old[i] : 0))
            return true;
    return false;
}

/* Consecutive leaves. */
typedef struct group {
    const leaf *leaves;
    uint32_t count;
} group;

static bool group_differs(group run, const uint64_t *block, const baseline *base)
{
    for (uint32_t i = 0; i < run.count; i++)
        if (leaf_differs(&run.leaves[i], block, base))
            return true;
    return false;
}

/* The number of leaves in each subgroup but the last: a power of FAN_OUT. */
static uint32_t span_of(group run)
{
    uint32_t span = 1;
    while (span * FAN_OUT < run.count)
        span *= FAN_OUT;
    return span;
}

static group subgroup(group run, uint32_t first, uint32_t span)
{
    return (group){ run.leaves + first, span < run.count - first ? span : run.count - first };
}

/* In the adaptive coding, a mask that is not zero has a bit for "all". Otherwise its bits follow,
 * without the last if the others are all alike, since it must then differ from them. */
static bool implies_last(unsigned others, unsigned count)
{
    return others == 0 || others == bits_low(UINT8_MAX, count - 1);
}

static inline void put_mask(bit_writer *writer, unsigned mask, unsigned count)
{
    if (mask == bits_low(UINT8_MAX, count))
        bits_put(writer, 1, count > 1);
    else
        bits_put(writer, mask << 1,
                 1 + count - implies_last((unsigned)bits_low(mask, count - 1), count));
}

static unsigned get_mask(bit_reader *reader, unsigned count)
{
    if (count == 1 || bits_get(reader, 1))
        return (unsigned)bits_low(UINT8_MAX, count);
    unsigned others = (unsigned)bits_get(reader, count - 1);
    bool last = implies_last(others, count) ? others == 0 : bits_get(reader, 1);
    return others | (unsigned)last << (count - 1);
}

/* Takes the first leaf out of the mask, with the next ones that form a vector with it. */
static inline void take_leaves(group run, unsigned *mask, leaf_vector *taken)
{
    const leaf *first = &run.leaves[bit_lowest(*mask)];
    taken->count = 0;
    do {
        taken->leaves[taken->count++] = &run.leaves[bit_lowest(*mask)];
        *mask &= *mask - 1;
    } while (*mask && vector_takes(first) &&
             vector_continues(first, &run.leaves[bit_lowest(*mask)]));
}

BITS_INLINE void put_adaptive_leaves(bit_writer *writer, group run, unsigned mask,
                                     const uint64_t *block, const baseline *base)
{
    put_mask(writer, mask, run.count);
    while (mask) {
        leaf_vector next;
        take_leaves(run, &mask, &next);
        if (vector_takes(next.leaves[0]))
            vector_encode(writer, &next, block, base);
        else
            put_leaf(writer, next.leaves[0], block, base);
    }
}

static void get_adaptive_leaves(bit_reader *reader, group run, uint64_t *block,
                                const baseline *base)
{
    for (unsigned mask = get_mask(reader, run.count); mask;) {
        leaf_vector next;
        take_leaves(run, &mask, &next);
        if (vector_takes(next.leaves[0]))
            vector_decode(reader, &next, block, base);
        else
            get_leaf(reader, next.leaves[0], block, base);
    }
}

/* The lowest level, where nearly all the time goes: each leaf is compared only once. */
static inline void put_leaves(bit_writer *writer, group run, const uint64_t *block,
                              const baseline *base)
{
    unsigned differing = 0;
    for (uint32_t i = 0; i < run.count; i++)
        differing |= (unsigned)leaf_differs(&run.leaves[i], block, base) << i;
    bits_put(writer, differing != 0, 1);
    if (differing && base->adaptive) {
        put_adaptive_leaves(writer, run, differing, block, base);
        return;
    }
    for (uint32_t i = 0; differing && i < run.count; i++) {
        if (run.count > 1)
            bits_put(writer, differing >> i, 1);
        if (differing >> i & 1)
            put_leaf(writer, &run.leaves[i], block, base);
    }
}

static void put_group(bit_writer *writer, group run, const uint64_t *block, const baseline *base)
{
    if (run.count <= FAN_OUT) {
        put_leaves(writer, run, block, base);
        return;
    }
    bool differs = group_differs(run, block, base);
    bits_put(writer, differs, 1);
    for (uint32_t first = 0, span = span_of(run); differs && first < run.count; first += span)
        put_group(writer, subgroup(run, first, span), block, base);
}

static void get_group(bit_reader *reader, group run, uint64_t *block, const baseline *base)
{
    if (!bits_get(reader, 1))
        return;
    if (base->adaptive && run.count <= FAN_OUT)
        get_adaptive_leaves(reader, run, block, base);
    else if (run.count == 1)
        get_leaf(reader, run.leaves, block, base);
    else
        for (uint32_t first = 0, span = span_of(run); first < run.count; first += span)
            get_group(reader, subgroup(run, first, span), block, base);
}

static group all_leaves(const layout *fields)
{
    return (group){ fields->leaves.items, fields->leaves.count };
}

bool block_differs(const layout *fields, const uint64_t *block, baseline base)
{
    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        /* An unused element of a list may have arrived as zero, or as its plain_code. */
        const leaf *each = &fields->leaves.items[i];
        if (leaf_differs(each, block, &base) &&
            (!is_plain(each) ||
             plain_code(each, block[each->word]) != plain_code(each, base.block[each->word])))
            return true;
    }
    return false;
}

void block_encode(bit_writer *writer, const layout *fields, const uint64_t *block, baseline base)
{
    if (fields->leaves.count > FAN_OUT)
        put_group(writer, all_leaves(fields), block, &base);
    else if (fields->leaves.count)
        put_leaves(writer, all_leaves(fields), block, &base);
}

void block_decode(bit_reader *reader, const layout *fields, uint64_t *block, baseline base)
{
    if (base.block)
        layout_advance(fields, base.block, base.elapsed, block);
    else
        memset(block, 0, fields->word_count * sizeof *block);
    if (fields->leaves.count)
        get_group(reader, all_leaves(fields), block, &base);
}
