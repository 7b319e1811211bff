#include "protocol/codec/match.h"

#include "protocol/schema/list.h"
#include "protocol/schema/walk.h"

static bool has_field(const tw_component *owner, const char *name)
{
    return walk_find(&(field_walk){ .owner = owner }, name);
}

/* Either end may be the newer one, and so have the other's name in `was`. */
static bool is_renamed(const struct_pair *in, const tw_field *sent, const tw_field *held)
{
    return (description_match(held->name, sent->name, sent->was) ||
            description_match(sent->name, held->name, held->was)) &&
           !has_field(in->sent, held->name);
}

tw_field match_held(const struct_pair *in, const tw_field *sent)
{
    field_walk at = { .owner = in->held, .base = in->base };
    if (in->held && walk_find(&at, sent->name))
        return at.field;
    for (at.next = 0; in->held && walk_next(&at);)
        if (is_renamed(in, sent, &at.field))
            return at.field;
    return (tw_field){ 0 };
}

/* Whether `array`, a field of `owner`, takes the field `name` there as its count for `list`. */
static bool is_count_for(const char *name, tw_field array, const tw_component *owner, uint32_t base,
                         const tw_field *list)
{
    return array.name && !array.count_type && list->count_type &&
           strcmp(name, list->count_name) == 0 && list_find_count(&array, owner, base, list);
}

static bool is_sent(const struct_pair *in, const char *name)
{
    if (has_field(in->sent, name))
        return true;
    for (field_walk at = { .owner = in->sent }; walk_next(&at);) {
        tw_field held = match_held(in, &at.field);
        if (held.name && (strcmp(held.name, name) == 0 ||
                          is_count_for(name, held, in->held, in->base, &at.field)))
            return true;
    }
    return false;
}

field_pair match_counted(const struct_pair *in, const char *name)
{
    for (field_walk list = { .owner = in->held, .base = in->base }; walk_next(&list);) {
        if (!list.field.count_type || strcmp(list.field.count_name, name) != 0)
            continue;
        for (field_walk at = { .owner = in->sent }; walk_next(&at);)
            if (match_held(in, &at.field).name == list.field.name &&
                is_count_for(name, at.field, in->sent, 0, &list.field))
                return (field_pair){ at.field, list.field };
    }
    return (field_pair){ 0 };
}

bool match_check(const struct_pair *in, error *problem)
{
    for (field_walk at = { .owner = in->held }; in->held && in->held != in->sent && walk_next(&at);)
        if (at.field.sync != TW_SYNC_NONE && !is_sent(in, at.field.name))
            return error_fail(problem, "the server sends no field %s.%s", in->held->name,
                              at.field.name);
    return true;
}
