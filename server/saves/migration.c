#include "server/saves/migration.h"

#include "protocol/schema/description.h"
#include "server/saves/element.h"

#define WAY_OUT "give the field a new name to start it afresh"

typedef struct planner {
    migration *plan;
    const saved_component *source;
    bool *drops_bytes; /* that no field described, and that were not all zero */
    save_listener listener;
    error *problem;
} planner;

uint32_t migration_match(const char *saved, const char *name, const char *was)
{
    if (strcmp(saved, name) == 0)
        return 2;
    while (was && *was) {
        size_t length = strcspn(was, " ");
        if (length == strlen(saved) && memcmp(was, saved, length) == 0)
            return 1;
        was += length + (was[length] == ' ');
    }
    return 0;
}

/* The saved field that today's takes its values from, or NULL. */
static const tw_field *source_of(const tw_component *saved, const tw_field *field)
{
    const tw_field *best = NULL;
    uint32_t best_match = 0;
    for (uint32_t i = 0; i < saved->field_count; i++) {
        uint32_t match = migration_match(saved->fields[i].name, field->name, field->was);
        if (match > best_match) {
            best = &saved->fields[i];
            best_match = match;
        }
    }
    return best;
}

static bool is_unchanged(const tw_component *saved, const tw_component *current)
{
    if (saved->size != current->size || saved->field_count != current->field_count)
        return false;
    for (uint32_t i = 0; i < current->field_count; i++) {
        tw_field to = description_field(current, i);
        const tw_field *from = source_of(saved, &to);
        if (!from || from->type != to.type || from->offset != to.offset || from->size != to.size ||
            (to.of && !is_unchanged(from->of, to.of)))
            return false;
    }
    return true;
}

static bool add_step(planner *self, migration_step step)
{
    return array_push(self->plan, step) || error_fail(self->problem, "out of memory");
}

static bool add_copy(planner *self, uint32_t from_offset, uint32_t to_offset, uint32_t size)
{
    return add_step(self, (migration_step){ .from = { .offset = from_offset, .size = size },
                                            .to = { .offset = to_offset, .size = size } });
}

static bool is_number(uint32_t type)
{
    return type <= TW_F64;
}

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset);

static bool plan_field(planner *self, const char *owner, tw_field from, tw_field to)
{
    if (from.type != to.type && !(is_number(from.type) && is_number(to.type)))
        return error_fail(self->problem, "%s.%s was saved as %s and is now %s; " WAY_OUT, owner,
                          to.name, description_type_name(from.type),
                          description_type_name(to.type));
    uint32_t saved_count = from.size / description_element_size(&from);
    uint32_t count = to.size / description_element_size(&to);
    if (saved_count > count)
        save_tell(self->listener, "%s.%s had %u elements; those past %u are left out", owner,
                  to.name, saved_count, count);
    else
        count = saved_count;

    from.size = description_element_size(&from);
    to.size = description_element_size(&to);
    if (from.type == to.type && from.size == to.size && (!to.of || is_unchanged(from.of, to.of)))
        return add_copy(self, from.offset, to.offset, count * to.size);

    planner element = *self;
    for (uint32_t i = 0; i < count; i++, from.offset += from.size, to.offset += to.size) {
        if (!(to.of ? plan_struct(&element, from.of, from.offset, to.of, to.offset)
                    : add_step(self, (migration_step){ owner, from, to })))
            return false;
        element.listener.hear = NULL; /* the other elements have the same to tell */
    }
    return true;
}

/* Whether any saved value has more than zeros between `start` and the struct's next field. */
static bool gap_holds_data(const planner *self, const tw_component *saved, uint32_t from_offset,
                           uint32_t start)
{
    uint32_t end = saved->size;
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (saved->fields[i].offset >= start && saved->fields[i].offset < end)
            end = saved->fields[i].offset;
    const saved_component *source = self->source;
    for (size_t row = 0; start < end && row < source->holders.count; row++)
        for (uint32_t at = start; at < end; at++)
            if (source->values[row * source->layout->size + from_offset + at])
                return true;
    return false;
}

/* Padding cannot be told from a member without a field, but zeros are no loss in either. */
static bool has_undescribed_data(const planner *self, const tw_component *saved,
                                 uint32_t from_offset)
{
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (gap_holds_data(self, saved, from_offset,
                           saved->fields[i].offset + saved->fields[i].size))
            return true;
    return gap_holds_data(self, saved, from_offset, 0);
}

static void tell_losses(const planner *self, const tw_component *saved, const tw_component *current)
{
    bool taken[DESCRIPTION_MAX_FIELDS] = { false };
    for (uint32_t i = 0; i < current->field_count; i++) {
        tw_field to = description_field(current, i);
        const tw_field *from = source_of(saved, &to);
        if (from)
            taken[from - saved->fields] = true;
    }
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (!taken[i])
            save_tell(self->listener, "%s.%s is no longer in the game, and is left out",
                      current->name, saved->fields[i].name);
}

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset)
{
    if (is_unchanged(saved, current))
        return add_copy(self, from_offset, to_offset, current->size);
    tell_losses(self, saved, current);
    *self->drops_bytes = *self->drops_bytes || has_undescribed_data(self, saved, from_offset);
    for (uint32_t i = 0; i < current->field_count; i++) {
        tw_field to = description_field(current, i);
        const tw_field *source = source_of(saved, &to);
        if (!source)
            continue;
        tw_field from = *source;
        from.offset += from_offset;
        to.offset += to_offset;
        if (!plan_field(self, current->name, from, to))
            return false;
    }
    return true;
}

bool migration_plan(migration *plan, const saved_component *saved, const tw_component *current,
                    save_listener listener, error *problem)
{
    bool drops_bytes = false;
    planner planning = { plan, saved, &drops_bytes, listener, problem };
    if (!plan_struct(&planning, saved->layout, 0, current, 0))
        return false;
    if (drops_bytes)
        save_tell(
            listener,
            "%s has a new layout, so its members without a TW_FIELD, if it has any, are left out",
            current->name);
    return true;
}

static bool convert(const migration_step *step, const char *from, char *to)
{
    tw_value value;
    if (!element_get(&step->from, from + step->from.offset, &value))
        return false;
    if (value.type == TW_BOOL)
        value = (tw_value){ TW_U64, .as.natural = value.as.boolean };
    else if (step->to.type == TW_BOOL && value.type != TW_F64 && value.as.natural <= 1)
        value = (tw_value){ TW_BOOL, .as.boolean = value.as.natural };
    return element_set(&step->to, to + step->to.offset, &value);
}

bool migration_apply(const migration *plan, const char *from, char *to, error *problem)
{
    for (uint32_t i = 0; i < plan->count; i++) {
        const migration_step *step = &plan->items[i];
        if (!step->to.type)
            memcpy(to + step->to.offset, from + step->from.offset, step->to.size);
        else if (!convert(step, from, to))
            return error_fail(
                problem, "%s.%s cannot hold a %s that was saved; widen it, or " WAY_OUT,
                step->owner, step->to.name, step->to.type == TW_STRING ? "string" : "number");
    }
    return true;
}
