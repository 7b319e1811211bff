/* Reads the records of record.h. */
#include "common/base/validate.h"
#include "protocol/codec/record_form.h"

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
