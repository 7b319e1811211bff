/* Flattens the server's description into leaves, and finds each one's place in the local struct. */
#include "protocol/codec/layout.h"
#include "protocol/codec/match.h"
#include "protocol/schema/list.h"
#include "protocol/schema/walk.h"

#define NO_LIST UINT32_MAX

typedef struct builder {
    layout *built;
    const char *component_name;
    audience to;
    bool exact;
    error *problem;
} builder;

/* A struct that is being flattened. */
typedef struct scope {
    struct_pair structs;
    bool in_sent_list;
    uint32_t count_leaf, index; /* in the innermost list whose count is held, or NO_LIST */
} scope;

static bool push(builder *self, const scope *in, leaf added)
{
    layout *built = self->built;
    if (built->leaves.count == UINT16_MAX)
        return error_fail(self->problem, "%s has too many arrays that differ from the server's",
                          self->component_name);
    if (in->count_leaf != NO_LIST) {
        added.count_distance = (uint16_t)(built->leaves.count - in->count_leaf);
        added.index = (uint16_t)in->index;
    }
    built->trajectory_count += added.kind == LEAF_TRAJECTORY;
    built->has_precision |=
        added.kind == LEAF_QUANTISED || added.kind == LEAF_TRAJECTORY || added.kind == LEAF_QUAT;
    built->converts |= added.held != HELD_SAME;
    return array_push(&built->leaves, added) || error_fail(self->problem, "out of memory");
}

static bool take_words(builder *self, leaf *sent)
{
    layout *built = self->built;
    sent->word = built->word_count;
    built->word_count += leaf_word_count(sent);
    built->byte_count += sent->size;
    return built->byte_count <= TW_MAX_SYNCED_BYTES ||
           error_fail(self->problem, "%s has more than %d bytes of synced fields",
                      self->component_name, TW_MAX_SYNCED_BYTES);
}

/* `held` is an element, or NULL. */
static bool add_value(builder *self, const scope *in, leaf added, const tw_field *held)
{
    if (!take_words(self, &added))
        return false;
    if (!held)
        return true;
    if (held->type != added.type || held->size != added.size) {
        added.held = HELD_CONVERTED;
        added.sent_type = added.type;
        added.sent_size = (uint16_t)added.size;
        added.type = (uint8_t)held->type;
        added.size = held->size;
    }
    added.offset = held->offset;
    return push(self, in, added);
}

static uint32_t shared_length(const field_pair *field)
{
    uint32_t held = field->held.name ? walk_length(&field->held) : 0;
    return held < walk_length(&field->sent) ? held : walk_length(&field->sent);
}

/* Of an integer type, or of none. */
static double highest(uint32_t type)
{
    return type ? (double)leaf_make(&(tw_field){ .type = type }).range.integer.high : INFINITY;
}

/* For the local count, which never passes either bound, or what either type of count can hold. */
static leaf count_leaf(const field_pair *list, uint32_t word, leaf_held how)
{
    tw_field count = description_count_field(&list->held);
    count.max =
        fmin(shared_length(list), fmin(highest(count.type), highest(list->sent.count_type)));
    leaf made = leaf_make(&count);
    made.offset = count.offset;
    made.word = word;
    made.held = (uint8_t)how;
    return made;
}

static leaf array_leaf(const field_pair *field, uint32_t word, leaf_held how)
{
    const tw_field *held = &field->held;
    return (leaf){ .held = (uint8_t)how,
                   .offset = held->offset,
                   .word = word,
                   .range.array = { held->offset, held->size, description_element_size(held),
                                    shared_length(field) } };
}

/* Adds what comes before the elements of a field that is a list at either end. */
static bool add_count(builder *self, const scope *in, const field_pair *list)
{
    if (!list->sent.count_type)
        return !list->held.count_type || push(self, in, count_leaf(list, 0, HELD_LOCAL_COUNT));
    tw_field count = description_count_field(&list->sent);
    leaf sent = leaf_make(&count);
    self->built->has_lists = true;
    if (!take_words(self, &sent))
        return false;
    if (!list->held.count_type)
        return !list->held.name || push(self, in, array_leaf(list, sent.word, HELD_DERIVED_WORD));
    bool is_own = in->structs.held == in->structs.sent;
    return push(self, in, count_leaf(list, sent.word, is_own ? HELD_SAME : HELD_COUNT));
}

/* Adds a plain field of the server's that is the count of a local list. */
static bool add_plain_count(builder *self, const scope *in, const tw_field *count, field_pair list)
{
    leaf sent = leaf_make(count);
    list.sent.count_type = count->type;
    return take_words(self, &sent) && push(self, in, count_leaf(&list, sent.word, HELD_COUNT));
}

/* What an array at the server needs after its elements, unless a count of its own deals with it.
 * `shared_end` is the first word of the elements that the local field lacks. */
static bool add_array_end(builder *self, const scope *in, const field_pair *field,
                          uint32_t shared_end)
{
    const tw_field *held = &field->held;
    tw_field sent = field->sent;
    if (!held->name || sent.count_type ||
        (held->count_type && list_find_count(&sent, in->structs.sent, 0, held)))
        return true;

    leaf extra = array_leaf(field, shared_end, HELD_EXTRA_WORDS);
    extra.range.array.size = (self->built->word_count - shared_end) * (uint32_t)sizeof(uint64_t);
    if (extra.range.array.size && !push(self, in, extra))
        return false;
    if (held->count_type) {
        leaf count = count_leaf(field, 0, HELD_DERIVED_COUNT);
        count.range = array_leaf(field, 0, HELD_DERIVED_COUNT).range;
        return push(self, in, count);
    }
    extra = array_leaf(field, 0, HELD_EXTRA_BYTES);
    extra.offset += shared_length(field) * extra.range.array.element_size;
    extra.range.array.size -= extra.offset - held->offset;
    return !extra.range.array.size || push(self, in, extra);
}

static bool add_struct(builder *self, const scope *in);

/* `within` is the scope of the first element. */
static bool add_elements(builder *self, scope within, const field_pair *field, uint32_t first,
                         uint32_t end)
{
    leaf added = field->sent.of ? (leaf){ 0 } : leaf_make(&field->sent);
    within.structs.sent = field->sent.of;
    for (uint32_t i = first; i < end; i++) {
        bool is_held = i < shared_length(field);
        tw_field held = is_held ? walk_element(&field->held, i) : (tw_field){ 0 };
        within.structs.held = held.of;
        within.structs.base = held.offset;
        within.index = field->held.count_type ? i : within.index;
        if (!(within.structs.sent ? add_struct(self, &within)
                                  : add_value(self, &within, added, is_held ? &held : NULL)))
            return false;
    }
    return true;
}

static bool add_field(builder *self, const scope *in, field_pair field)
{
    tw_field *sent = &field.sent, *held = &field.held;
    assert(!held->name || in->structs.held);
    if (held->name && !scalar_is_same_kind(sent->type, held->type))
        return error_fail(self->problem, "%s.%s is %s here and %s on the server",
                          in->structs.held->name, held->name, description_type_name(held->type),
                          description_type_name(sent->type));
    if (held->name && sent->count_type && !held->count_type)
        list_find_count(held, in->structs.held, in->structs.base, sent);

    scope within = *in;
    within.in_sent_list |= sent->count_type != 0;
    within.count_leaf = held->count_type ? self->built->leaves.count : in->count_leaf;
    /* Elements move when one before them is removed, so a line through their values is useless. */
    if (self->exact || within.in_sent_list)
        sent->motion = TW_STEP;
    if (self->exact)
        sent->precision = 0;

    if (!add_count(self, in, &field) ||
        !add_elements(self, within, &field, 0, shared_length(&field)))
        return false;
    uint32_t shared_end = self->built->word_count;
    return add_elements(self, within, &field, shared_length(&field), walk_length(sent)) &&
           add_array_end(self, in, &field, shared_end);
}

static bool add_struct(builder *self, const scope *in)
{
    if (!match_check(&in->structs, self->problem))
        return false;
    for (field_walk at = { .owner = in->structs.sent }; walk_next(&at);) {
        if (!layout_reaches(at.field.sync, self->to))
            continue;
        field_pair field = { at.field, match_held(&in->structs, &at.field) };
        field_pair list = in->structs.held && !field.held.name
                              ? match_counted(&in->structs, at.field.name)
                              : (field_pair){ 0 };
        if (!(list.held.name ? add_plain_count(self, in, &at.field, list)
                             : add_field(self, in, field)))
            return false;
    }
    return true;
}

static bool build(builder self, const tw_component *sent, const tw_component *held)
{
    *self.built = (layout){ 0 };
    return add_struct(&self, &(scope){ { sent, held, 0 }, .count_leaf = NO_LIST });
}

bool layout_build(layout *built, const tw_component *sent, const tw_component *held, audience to,
                  error *problem)
{
    bool exact = sent->predicted && to == AUDIENCE_OWNER;
    return build((builder){ built, sent->name, to, exact, problem }, sent, held);
}

bool layout_build_exact(layout *built, const tw_component *sent, const tw_component *held,
                        error *problem)
{
    return build((builder){ built, sent->name, AUDIENCE_OWNER, true, problem }, sent, held);
}
