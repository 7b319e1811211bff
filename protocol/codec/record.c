#include "protocol/codec/record.h"

#include "common/base/validate.h"
#include "protocol/codec/block.h"

enum { ORDER_GAP = 2, ORDER_AGE = 0, ORDER_COUNT = 1, ORDER_NUMBER = 0, ORDER_LENGTH = 6 };

/* Bytes for the start of a provisional delta, with a writer's slack. */
enum { PROVISIONAL_HEAD = 8 + BITS_SLACK };

size_t record_max_size(const version *self)
{
    return 96 + PROVISIONAL_HEAD + (size_t)self->word_count * BLOCK_MAX_BYTES_PER_WORD + BITS_SLACK;
}

/* How a record starts. The fixed coding has neither kind of motion delta, and no fragments. From
 * FORM_DELTA on, they are in the order of record_kind. */
typedef enum record_form {
    FORM_MOTION,
    FORM_PROVISIONAL,
    FORM_VALUES,
    FORM_DELTA,
    FORM_FULL,
    FORM_DESPAWNED,
    FORM_LEFT,
    FORM_FRAGMENT,
    FORM_COUNT,
} record_form;

/* By coding, the fixed one first. */
static const struct form_code {
    uint8_t bits, length;
} form_codes[2][FORM_COUNT] = {
    { [FORM_VALUES] = { 1, 1 }, { 0, 3 }, { 2, 3 }, { 4, 3 }, { 6, 3 } },
    { { 1, 1 }, { 14, 4 }, { 0, 3 }, { 22, 5 }, { 2, 3 }, { 4, 3 }, { 6, 6 }, { 38, 6 } },
};

static void put_form(bit_writer *writer, record_form form, bool adaptive)
{
    bits_put(writer, form_codes[adaptive][form].bits, form_codes[adaptive][form].length);
}

static record_form get_form(bit_reader *reader, bool adaptive)
{
    if (bits_get(reader, 1))
        return adaptive ? FORM_MOTION : FORM_VALUES;
    record_form form = FORM_DELTA + (record_form)bits_get(reader, 2);
    static const record_form rare[] = { FORM_PROVISIONAL, FORM_DELTA, FORM_FRAGMENT, FORM_LEFT };
    if (adaptive && form == FORM_LEFT)
        return rare[bits_get_rank(reader, COUNT_OF(rare))];
    return adaptive && form == FORM_DELTA ? FORM_VALUES : form;
}

/* Whether a record of this form has a block for the component. */
static bool has_block(record_form form, const layout *fields)
{
    return form > FORM_PROVISIONAL || fields->has_precision;
}

void record_put_kind(bit_writer *writer, record_kind kind, bool adaptive)
{
    assert(kind == RECORD_DESPAWNED || kind == RECORD_LEFT ||
           (kind == RECORD_FRAGMENT && adaptive));
    put_form(writer, (record_form)(FORM_DELTA + kind), adaptive);
}

typedef enum likeness { OTHER_COMPONENTS, SAME_COMPONENTS, SAME_BUT_FOR_MOTION } likeness;

/* Motion is a change to a component that has a precision. */
static inline likeness compare(const catalog *components, const version *a, const version *b)
{
    if (a->word_count != b->word_count)
        return OTHER_COMPONENTS;
    uint64_t differences = 0;
    for (part at = part_first(components, a); at.number != PART_END;
         at = part_next(components, a, at)) {
        if (b->words[at.word - 1] != at.number)
            return OTHER_COMPONENTS;
        for (uint32_t i = 0; !at.fields->has_precision && i < at.fields->word_count; i++)
            differences |= a->words[at.word + i] ^ b->words[at.word + i];
    }
    return differences ? SAME_COMPONENTS : SAME_BUT_FOR_MOTION;
}

static bool same_outline(const version *a, const version *b)
{
    return a->parent == b->parent && a->teleports == b->teleports &&
           a->takes_input == b->takes_input;
}

bool record_may_be_provisional(const record_source *source)
{
    const catalog *components = source->components;
    const version *newest = source->newest, *base = source->base;
    if (newest->tick != source->tick || !same_outline(newest, base) ||
        compare(components, newest, base) != SAME_BUT_FOR_MOTION)
        return false;
    for (part at = part_first(components, newest); at.number != PART_END;
         at = part_next(components, newest, at)) {
        for (uint32_t i = 0; i < at.fields->leaves.count; i++) {
            const leaf *each = &at.fields->leaves.items[i];
            uint32_t word = at.word + each->word;
            if (each->kind != LEAF_TRAJECTORY &&
                memcmp(newest->words + word, base->words + word,
                       leaf_word_count(each) * sizeof(uint64_t)) != 0)
                return false;
        }
    }
    return true;
}

/* The version that gives the baseline a trend, if `previous` can. */
static const version *trend_source(const catalog *components, const version *previous,
                                   const version *base, uint64_t tick)
{
    bool usable = previous && previous->tick + 1 == base->tick &&
                  tick - base->tick <= BASELINE_MAX_TREND_TICKS &&
                  compare(components, base, previous) != OTHER_COMPONENTS;
    return usable ? previous : NULL;
}

static baseline baseline_at(const version *base, const version *previous, const uint64_t *block,
                            uint64_t tick, bool adaptive)
{
    return (baseline){ block, base ? tick - base->tick : 0,
                       block && previous ? previous->words + (block - base->words) : NULL,
                       adaptive };
}

static void put_components(bit_writer *writer, const catalog *components, const version *self)
{
    bits_put_number(writer, part_count(components, self), ORDER_COUNT);

    uint32_t least = 0;
    for (part at = part_first(components, self); at.number != PART_END;
         at = part_next(components, self, at)) {
        bits_put_number(writer, at.number - least, ORDER_NUMBER);
        least = at.number + 1;
    }
}

static void put_outline(bit_writer *writer, const catalog *components, const version *self,
                        const version *base, bool components_differ)
{
    if (version_has_input_flag(components, self->audience))
        bits_put(writer, self->takes_input, 1);

    bool reparented = self->parent != (base ? base->parent : 0);
    bits_put(writer, reparented, 1);
    if (reparented)
        block_put_entity(writer, self->parent);

    bool teleported = self->teleports != (base ? base->teleports : 0);
    bits_put(writer, teleported, 1);
    if (teleported)
        bits_put(writer, self->teleports, 8);

    if (base)
        bits_put(writer, components_differ, 1);
    if (components_differ)
        put_components(writer, components, self);
}

static record_form choose_form(const record_source *source, likeness alike)
{
    const version *self = source->newest, *base = source->base;
    if (alike == OTHER_COMPONENTS || self->tick != source->tick || !same_outline(self, base))
        return base ? FORM_DELTA : FORM_FULL;
    if (source->provisional)
        return FORM_PROVISIONAL;
    return source->adaptive && alike == SAME_BUT_FOR_MOTION ? FORM_MOTION : FORM_VALUES;
}

static void put_head(bit_writer *writer, const record_source *source, record_form form,
                     bool components_differ)
{
    const version *self = source->newest, *base = source->base;
    put_form(writer, form, source->adaptive);
    if (!base) {
        bits_put(writer, source->owned, 1);
        block_put_entity(writer, source->entity);
    } else if (!source->adaptive) {
        bits_put_number(writer, self->tick - base->tick - 1, ORDER_GAP);
    }
    if (form >= FORM_DELTA) {
        bits_put_number(writer, source->tick - self->tick, ORDER_AGE);
        put_outline(writer, source->components, self, base, components_differ);
    }
}

static uint32_t put_blocks(bit_writer *writer, const record_source *source, record_form form,
                           bool components_differ, record_block *blocks)
{
    const catalog *components = source->components;
    const version *self = source->newest, *base = source->base;
    const version *previous = trend_source(components, source->previous, base, self->tick);
    uint32_t count = 0;
    part old = part_first(components, base);
    for (part at = part_first(components, self); at.number != PART_END;
         at = part_next(components, self, at)) {
        if (!has_block(form, at.fields))
            continue;
        const uint64_t *from = components_differ ? part_seek(components, base, &old, at.number)
                                                 : base->words + at.word;
        size_t before = writer->count;
        block_encode(writer, at.fields, self->words + at.word,
                     baseline_at(base, previous, from, self->tick, source->adaptive));
        blocks[count++] = (record_block){ at.number, (uint32_t)(writer->count - before) };
    }
    return count;
}

uint32_t record_put_state(bit_writer *writer, const record_source *source, record_block *blocks)
{
    const version *self = source->newest, *base = source->base;
    VALIDATE(version_validate(source->components, self));
    assert(writer->count == 0 && self->tick <= source->tick);
    assert(!base || (base->tick < self->tick && base->audience == self->audience));
    assert(base || !(source->provisional || source->previous));
    likeness alike = base ? compare(source->components, self, base) : OTHER_COMPONENTS;
    bool components_differ = alike == OTHER_COMPONENTS;
    record_form form = choose_form(source, alike);
    put_head(writer, source, form, components_differ);

    /* Blocks that follow their own length are written further on, and then moved. */
    bit_writer body =
        source->provisional ? (bit_writer){ .bytes = writer->bytes + PROVISIONAL_HEAD } : *writer;
    uint32_t count = put_blocks(&body, source, form, components_differ, blocks);
    assert(PROVISIONAL_HEAD + bits_to_bytes(body.count) + BITS_SLACK <= record_max_size(self));
    if (source->provisional) {
        assert(form == FORM_PROVISIONAL);
        bits_put_number(writer, body.count, ORDER_LENGTH);
        bits_append(writer, body.bytes, body.count);
    } else {
        *writer = body;
    }
    return count;
}

/* The numbers of a version's components, in order. */
typedef struct component_list {
    uint32_t count;
    uint16_t numbers[CATALOG_MAX_COMPONENTS];
} component_list;

static void get_components(bit_reader *reader, const catalog *components, audience to,
                           component_list *list)
{
    uint64_t count = bits_get_number(reader, ORDER_COUNT);
    uint64_t least = 0;
    uint32_t bytes = 0;
    for (list->count = 0; list->count < count && !reader->failed;) {
        uint64_t skipped = bits_get_number(reader, ORDER_NUMBER);
        if (skipped >= components->components.count - least) {
            reader->failed = true;
            return;
        }
        const catalog_entry *entry = &components->components.items[least + skipped];
        bytes += entry->layouts[to].byte_count;
        reader->failed |=
            bytes > TW_MAX_SYNCED_BYTES || !layout_reaches(entry->description->sync, to);
        list->numbers[list->count++] = (uint16_t)(least + skipped);
        least += skipped + 1;
    }
}

/* Updates `head`, a version without its words. True if a list of components follows. */
static bool get_outline(bit_reader *reader, const catalog *components, bool has_base, version *head)
{
    if (version_has_input_flag(components, head->audience))
        head->takes_input = bits_get(reader, 1);
    if (bits_get(reader, 1))
        head->parent = block_get_entity(reader);
    if (bits_get(reader, 1))
        head->teleports = (uint8_t)bits_get(reader, 8);
    return !has_base || bits_get(reader, 1);
}

static version *get_blocks(bit_reader *reader, const record_sink *sink, record_form form,
                           const version *head, const component_list *list, const version *base,
                           const version *previous)
{
    const catalog *components = sink->components;
    uint32_t word_count = list->count;
    for (uint32_t i = 0; i < list->count; i++)
        word_count +=
            components->components.items[list->numbers[i]].layouts[head->audience].word_count;
    version *self = version_create(sink->blocks, head, word_count);
    if (!self)
        return NULL;

    uint64_t *words = self->words;
    part old = part_first(components, base);
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t number = list->numbers[i];
        const layout *fields = &components->components.items[number].layouts[head->audience];
        baseline from = baseline_at(base, previous, part_seek(components, base, &old, number),
                                    self->tick, sink->adaptive);
        *words++ = number;
        size_t before = reader->count;
        if (has_block(form, fields))
            block_decode(reader, fields, words, from);
        else
            layout_advance(fields, from.block, from.elapsed, words);
        sink->component_bits[number] += reader->count - before;
        words += fields->word_count;
    }
    VALIDATE(version_validate(components, self));
    return self;
}

static bool is_acknowledged(const record_sink *sink, const version *self)
{
    return sink->sequence - self->sequence > sink->unacked;
}

/* For the adaptive coding. Also gives the version before it in the chain. */
static version *newest_acknowledged(const record_sink *sink, const version **previous)
{
    version *found = NULL;
    for (version *at = sink->versions; at && is_acknowledged(sink, at); at = at->next) {
        *previous = found;
        found = at;
    }
    return found;
}

static version *version_of_tick(version *chain, uint64_t tick)
{
    while (chain && chain->tick != tick)
        chain = chain->next;
    return chain;
}

static bool get_state(bit_reader *reader, const record_sink *sink, record_form form, record *read,
                      error *problem)
{
    version head = { 0 };
    uint64_t gap = 0;
    if (form == FORM_FULL) {
        head.audience = bits_get(reader, 1) ? AUDIENCE_OWNER : AUDIENCE_EVERYONE;
        read->entity = block_get_entity(reader);
        reader->failed |= read->entity == 0;
    } else if (!sink->adaptive) {
        gap = bits_get_number(reader, ORDER_GAP) + 1;
    }
    uint64_t age = form >= FORM_DELTA ? bits_get_number(reader, ORDER_AGE) : 0;
    reader->failed |= age > sink->tick;
    uint64_t tick = sink->tick - age;

    const version *previous = NULL;
    if (form != FORM_FULL) {
        read->base = form == FORM_PROVISIONAL ? sink->versions
                     : sink->adaptive         ? newest_acknowledged(sink, &previous)
                                              : version_of_tick(sink->versions, tick - gap);
        if (!read->base || read->base->tick >= tick)
            return error_fail(problem, "a delta names a version that was never received");
        head = *read->base;
    }
    head.tick = tick;
    head.sequence = sink->sequence;

    const catalog *components = sink->components;
    const version *base = read->base;
    component_list list;
    list.count = 0;
    if (form >= FORM_DELTA && get_outline(reader, components, base != NULL, &head))
        get_components(reader, components, head.audience, &list);
    else
        for (part at = part_first(components, base); at.number != PART_END;
             at = part_next(components, base, at))
            list.numbers[list.count++] = (uint16_t)at.number;

    previous = trend_source(components, previous, base, tick);
    if (!reader->failed &&
        !(read->state = get_blocks(reader, sink, form, &head, &list, base, previous)))
        return error_fail(problem, "out of memory");
    if (!reader->failed)
        return true;
    version_destroy_chain(sink->blocks, read->state);
    return error_fail(problem, "a record is malformed");
}

bool record_get(bit_reader *reader, const record_sink *sink, record *read, error *problem)
{
    record_form form = get_form(reader, sink->adaptive);
    uint64_t length = form == FORM_PROVISIONAL ? bits_get_number(reader, ORDER_LENGTH) : 0;
    if (form == FORM_PROVISIONAL && !sink->versions) {
        *read = (record){ .kind = RECORD_SKIPPED };
        bits_skip(reader, length);
    } else if (form > FORM_FULL) {
        *read = (record){ .kind = (record_kind)(form - FORM_DELTA) };
    } else {
        *read = (record){ .kind = form == FORM_FULL ? RECORD_FULL : RECORD_DELTA };
        return get_state(reader, sink, form, read, problem);
    }
    return !reader->failed || error_fail(problem, "a record is cut short");
}
