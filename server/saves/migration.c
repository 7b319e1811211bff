#include "server/saves/migration.h"

#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

#define RENAME_HINT "give the field a new name to start it afresh"

typedef struct planner {
    migration *plan;
    const saved_component *source;
    save_listener listener;
    error *problem;
    bool drops_bytes; /* non-zero bytes that no field describes */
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

/* The saved field that the current one takes its values from, or NULL. */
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
    for (field_walk to = { .owner = current }; walk_next(&to);) {
        const tw_field *from = source_of(saved, &to.field);
        if (!from || from->type != to.field.type || from->offset != to.field.offset ||
            from->size != to.field.size || (from->of && !is_unchanged(from->of, to.field.of)))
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

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset);

static bool plan_field(planner *self, const char *owner, tw_field from, tw_field to)
{
    bool are_numbers = from.type <= TW_F64 && to.type <= TW_F64;
    if (from.type != to.type && !are_numbers)
        return error_fail(self->problem, "%s.%s was saved as %s and is now %s; " RENAME_HINT, owner,
                          to.name, description_type_name(from.type),
                          description_type_name(to.type));
    uint32_t saved_count = walk_length(&from), count = walk_length(&to);
    if (saved_count > count)
        save_warn(self->listener, "%s.%s had %u elements; those past %u are left out", owner,
                  to.name, saved_count, count);
    else
        count = saved_count;

    from = walk_element(&from, 0);
    to = walk_element(&to, 0);
    if (from.type == to.type && from.size == to.size && (!to.of || is_unchanged(from.of, to.of)))
        return add_copy(self, from.offset, to.offset, count * to.size);

    save_listener listener = self->listener;
    for (uint32_t i = 0; i < count; i++, from.offset += from.size, to.offset += to.size) {
        if (!(to.of ? plan_struct(self, from.of, from.offset, to.of, to.offset)
                    : add_step(self, (migration_step){ owner, from, to })))
            return false;
        self->listener.warn = NULL; /* the other elements would repeat the warnings */
    }
    self->listener = listener;
    return true;
}

/* Whether any saved value has a non-zero byte between `start` and the struct's next field. */
static bool gap_holds_data(const planner *self, const tw_component *saved, uint32_t from_offset,
                           uint32_t start)
{
    uint32_t end = saved->size;
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (saved->fields[i].offset >= start && saved->fields[i].offset < end)
            end = saved->fields[i].offset;
    const saved_component *source = self->source;
    for (size_t row = 0; start < end && row < source->entities.count; row++)
        for (uint32_t at = start; at < end; at++)
            if (source->values[row * source->layout->size + from_offset + at])
                return true;
    return false;
}

/* Padding looks like a member without a field, so only non-zero bytes count as data. */
static bool has_undescribed_data(const planner *self, const tw_component *saved,
                                 uint32_t from_offset)
{
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (gap_holds_data(self, saved, from_offset,
                           saved->fields[i].offset + saved->fields[i].size))
            return true;
    return gap_holds_data(self, saved, from_offset, 0);
}

static void warn_of_removed(const planner *self, const tw_component *saved,
                            const tw_component *current)
{
    bool is_used[DESCRIPTION_MAX_FIELDS] = { false };
    for (field_walk to = { .owner = current }; walk_next(&to);) {
        const tw_field *from = source_of(saved, &to.field);
        if (from)
            is_used[from - saved->fields] = true;
    }
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (!is_used[i])
            save_warn(self->listener, "%s.%s is no longer in the game, and is left out",
                      current->name, saved->fields[i].name);
}

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset)
{
    if (is_unchanged(saved, current))
        return add_copy(self, from_offset, to_offset, current->size);
    warn_of_removed(self, saved, current);
    self->drops_bytes = self->drops_bytes || has_undescribed_data(self, saved, from_offset);
    for (field_walk to = { .owner = current, .base = to_offset }; walk_next(&to);) {
        const tw_field *source = source_of(saved, &to.field);
        if (!source)
            continue;
        tw_field from = *source;
        from.offset += from_offset;
        if (!plan_field(self, current->name, from, to.field))
            return false;
    }
    return true;
}

bool migration_plan(migration *plan, const saved_component *saved, const tw_component *current,
                    save_listener listener, error *problem)
{
    planner state = { plan, saved, listener, problem, false };
    if (!plan_struct(&state, saved->layout, 0, current, 0))
        return false;
    if (state.drops_bytes)
        save_warn(
            listener,
            "%s has a new layout, so its members without a TW_FIELD, if it has any, are left out",
            current->name);
    return true;
}

static bool convert(const migration_step *step, const char *from, char *to)
{
    tw_value value;
    if (!scalar_get(&step->from, from, &value))
        return false;
    if (value.type == TW_BOOL)
        value = (tw_value){ TW_U64, .as.natural = value.as.boolean };
    else if (step->to.type == TW_BOOL && value.type != TW_F64 && value.as.natural <= 1)
        value = (tw_value){ TW_BOOL, .as.boolean = value.as.natural };
    return scalar_set(&step->to, to, &value);
}

bool migration_apply(const migration *plan, const char *from, char *to, error *problem)
{
    for (uint32_t i = 0; i < plan->count; i++) {
        const migration_step *step = &plan->items[i];
        if (!step->to.type)
            memcpy(to + step->to.offset, from + step->from.offset, step->to.size);
        else if (!convert(step, from, to))
            return error_fail(
                problem, "%s.%s cannot hold a %s that was saved; widen it, or " RENAME_HINT,
                step->owner, step->to.name, step->to.type == TW_STRING ? "string" : "number");
    }
    return true;
}
