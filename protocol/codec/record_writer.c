/* Writes the records of record.h. */
#include "common/base/validate.h"
#include "protocol/codec/record_form.h"

/* Bytes for the start of a provisional delta, with a writer's slack. */
enum { PROVISIONAL_HEAD = 8 + BITS_SLACK };

size_t record_max_size(const version *self)
{
    return 96 + PROVISIONAL_HEAD + (size_t)self->word_count * BLOCK_MAX_BYTES_PER_WORD + BITS_SLACK;
}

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

void record_put_kind(bit_writer *writer, record_kind kind, bool adaptive)
{
    assert(kind == RECORD_DESPAWNED || kind == RECORD_LEFT ||
           (kind == RECORD_FRAGMENT && adaptive));
    put_form(writer, (record_form)(FORM_DELTA + kind), adaptive);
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
