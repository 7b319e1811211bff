#include "protocol/codec/record.h"

#include "common/base/validate.h"
#include "protocol/codec/block.h"

enum { ORDER_GAP = 2, ORDER_AGE = 0, ORDER_COUNT = 1, ORDER_NUMBER = 0 };

size_t record_max_size(const version *self)
{
    return 96 + (size_t)self->word_count * BLOCK_MAX_BYTES_PER_WORD + BITS_SLACK;
}

void record_put_removal(bit_writer *writer, record_kind kind)
{
    assert(kind == RECORD_DESPAWNED || kind == RECORD_LEFT);
    bits_put(writer, (uint64_t)kind << 1, 3);
}

static bool same_components(const catalog *components, const version *a, const version *b)
{
    if (a->word_count != b->word_count)
        return false;
    for (part at = part_first(components, a); at.number != PART_END;
         at = part_next(components, a, at))
        if (b->words[at.word - 1] != at.number)
            return false;
    return true;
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

static void put_head(bit_writer *writer, const record_source *source, bool components_differ)
{
    const version *self = source->newest;
    const version *base = source->base;
    if (!components_differ && self->tick == source->tick && self->parent == base->parent &&
        self->teleports == base->teleports && self->takes_input == base->takes_input) {
        bits_put(writer, 1, 1);
        bits_put_number(writer, self->tick - base->tick - 1, ORDER_GAP);
        return;
    }

    bits_put(writer, (uint64_t)(base ? RECORD_DELTA : RECORD_FULL) << 1, 3);
    if (base) {
        bits_put_number(writer, self->tick - base->tick - 1, ORDER_GAP);
    } else {
        bits_put(writer, source->owned, 1);
        block_put_entity(writer, source->entity);
    }
    bits_put_number(writer, source->tick - self->tick, ORDER_AGE);
    put_outline(writer, source->components, self, base, components_differ);
}

uint32_t record_put_state(bit_writer *writer, const record_source *source, record_block *blocks)
{
    const catalog *components = source->components;
    const version *self = source->newest;
    const version *base = source->base;
    VALIDATE(version_validate(components, self));
    assert(writer->count == 0 && self->tick <= source->tick);
    assert(!base || (base->tick < self->tick && base->audience == self->audience));
    bool components_differ = !base || !same_components(components, self, base);
    uint64_t elapsed = base ? self->tick - base->tick : 0;
    put_head(writer, source, components_differ);

    uint32_t count = 0;
    part old = part_first(components, base);
    for (part at = part_first(components, self); at.number != PART_END;
         at = part_next(components, self, at)) {
        baseline from = { components_differ ? part_seek(components, base, &old, at.number)
                                            : base->words + at.word,
                          elapsed };
        size_t before = writer->count;
        block_encode(writer, at.fields, self->words + at.word, from);
        blocks[count++] = (record_block){ at.number, (uint32_t)(writer->count - before) };
    }
    assert(bits_to_bytes(writer->count) + BITS_SLACK <= record_max_size(self));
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

static version *get_blocks(bit_reader *reader, const record_sink *sink, const version *head,
                           const component_list *list, const version *base)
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
        baseline from = { part_seek(components, base, &old, number),
                          base ? self->tick - base->tick : 0 };
        *words++ = number;
        size_t before = reader->count;
        block_decode(reader, fields, words, from);
        sink->component_bits[number] += reader->count - before;
        words += fields->word_count;
    }
    VALIDATE(version_validate(components, self));
    return self;
}

bool record_get(bit_reader *reader, const record_sink *sink, record *read, error *problem)
{
    bool plain = bits_get(reader, 1);
    *read = (record){ .kind = plain ? RECORD_DELTA : (record_kind)bits_get(reader, 2) };
    if (read->kind == RECORD_DESPAWNED || read->kind == RECORD_LEFT)
        return !reader->failed || error_fail(problem, "a record is cut short");

    version head = { 0 };
    uint64_t gap = 0;
    if (read->kind == RECORD_DELTA) {
        gap = bits_get_number(reader, ORDER_GAP) + 1;
    } else {
        head.audience = bits_get(reader, 1) ? AUDIENCE_OWNER : AUDIENCE_EVERYONE;
        read->entity = block_get_entity(reader);
        reader->failed |= read->entity == 0;
    }
    uint64_t age = plain ? 0 : bits_get_number(reader, ORDER_AGE);
    reader->failed |= age > sink->tick;
    uint64_t tick = sink->tick - age;

    version *base = read->kind == RECORD_DELTA ? sink->versions : NULL;
    while (base && base->tick != tick - gap)
        base = base->next;
    if (read->kind == RECORD_DELTA && (!base || base->tick >= tick))
        return error_fail(problem, "a delta names a version that was never received");
    if (base)
        head = *base;
    head.tick = tick;
    read->base = base;

    const catalog *components = sink->components;
    component_list list;
    list.count = 0;
    if (!plain && get_outline(reader, components, base != NULL, &head))
        get_components(reader, components, head.audience, &list);
    else
        for (part at = part_first(components, base); at.number != PART_END;
             at = part_next(components, base, at))
            list.numbers[list.count++] = (uint16_t)at.number;

    if (!reader->failed && !(read->state = get_blocks(reader, sink, &head, &list, base)))
        return error_fail(problem, "out of memory");
    if (!reader->failed)
        return true;
    version_destroy_chain(sink->blocks, read->state);
    return error_fail(problem, "a record is malformed");
}
