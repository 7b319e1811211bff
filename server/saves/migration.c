#include "server/saves/migration.h"

#include "protocol/schema/list.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

typedef struct planner {
    migration *plan;
    migration_mode mode;
} planner;

/* The saved field that the current one takes its values from, or NULL. */
static const tw_field *source_of(const tw_component *saved, const tw_field *field)
{
    const tw_field *best = NULL;
    uint32_t best_match = 0;
    for (uint32_t i = 0; i < saved->field_count; i++) {
        uint32_t match = description_match(saved->fields[i].name, field->name, field->was);
        if (match > best_match) {
            best = &saved->fields[i];
            best_match = match;
        }
    }
    return best;
}

bool migration_is_unchanged(const tw_component *saved, const tw_component *current)
{
    if (saved->size != current->size || saved->field_count != current->field_count)
        return false;
    for (field_walk to = { .owner = current }; walk_next(&to);) {
        const tw_field *from = source_of(saved, &to.field);
        if (!from || from->type != to.field.type || from->offset != to.field.offset ||
            from->size != to.field.size || from->count_type != to.field.count_type ||
            from->count_offset != to.field.count_offset ||
            (from->of && !migration_is_unchanged(from->of, to.field.of)))
            return false;
    }
    return true;
}

uint32_t migration_gap_count(const tw_component *saved)
{
    return 2 * saved->field_count + 1;
}

/* Even numbers are the fields, and odd ones their counts. */
static tw_field member_at(const tw_component *saved, uint32_t number)
{
    const tw_field *field = &saved->fields[number / 2];
    if (number % 2 == 0)
        return *field;
    return field->count_type ? description_count_field(field) : (tw_field){ .offset = saved->size };
}

tw_field migration_gap(const tw_component *saved, uint32_t index)
{
    tw_field before = index < 2 * saved->field_count ? member_at(saved, index) : (tw_field){ 0 };
    uint32_t start = before.offset + before.size, end = saved->size;
    for (uint32_t i = 0; start < end && i < 2 * saved->field_count; i++) {
        uint32_t offset = member_at(saved, i).offset;
        if (offset >= start && offset < end)
            end = offset;
    }
    return (tw_field){ .offset = start, .size = end - start };
}

static bool add_copy(planner *self, uint32_t from_offset, uint32_t to_offset, uint32_t size)
{
    migration_step step = { .from = { .offset = from_offset, .size = size },
                            .to = { .offset = to_offset, .size = size } };
    return !size || array_push(self->plan, step);
}

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset);

static bool plan_elements(planner *self, const char *owner, tw_field from, tw_field to)
{
    uint32_t count = walk_length(&from) < walk_length(&to) ? walk_length(&from) : walk_length(&to);
    from = walk_element(&from, 0);
    to = walk_element(&to, 0);
    if (self->mode == MIGRATION_FILL && from.type == to.type && from.size == to.size &&
        (!to.of || migration_is_unchanged(from.of, to.of)))
        return add_copy(self, from.offset, to.offset, count * to.size);

    for (uint32_t i = 0; i < count; i++, from.offset += from.size, to.offset += to.size)
        if (!(to.of ? plan_struct(self, from.of, from.offset, to.of, to.offset)
                    : array_push(self->plan, (migration_step){ owner, from, .to = to })))
            return false;
    return true;
}

static bool plan_list(planner *self, migration_step list)
{
    tw_field from = walk_element(&list.from, 0), to = walk_element(&list.to, 0);
    from.offset = to.offset = 0;
    uint32_t index = self->plan->count;
    if (!array_push(self->plan, list) || !plan_elements(self, list.owner, from, to))
        return false;
    self->plan->items[index].element_steps = self->plan->count - index - 1;
    return true;
}

/* Each walk is at the field, in the struct that has it. */
static bool plan_field(planner *self, const field_walk *from, const field_walk *to)
{
    migration_step step = { to->owner->name, from->field, .to = to->field };
    if (!scalar_is_same_kind(step.from.type, step.to.type))
        return array_push(self->plan, step); /* it fails for any value but zero */
    if (!step.from.count_type && !step.to.count_type)
        return plan_elements(self, step.owner, step.from, step.to);

    step.is_list = true;
    step.count_is_saved = step.from.count_type != 0;
    if (!step.to.count_type)
        list_find_count(&step.to, to->owner, to->base, &step.from);
    else if (!step.from.count_type && self->mode == MIGRATION_FILL)
        list_find_count(&step.from, from->owner, from->base, &step.to);
    return plan_list(self, step);
}

static bool plan_gaps(planner *self, const tw_component *saved, uint32_t from_offset,
                      uint32_t to_offset)
{
    for (uint32_t i = 0; i < migration_gap_count(saved); i++) {
        tw_field gap = migration_gap(saved, i);
        if (!add_copy(self, from_offset + gap.offset, to_offset + gap.offset, gap.size))
            return false;
    }
    return true;
}

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset)
{
    if (migration_is_unchanged(saved, current) && !plan_gaps(self, saved, from_offset, to_offset))
        return false;
    for (field_walk to = { .owner = current, .base = to_offset }; walk_next(&to);) {
        const tw_field *source = source_of(saved, &to.field);
        if (!source)
            continue;
        field_walk from = { saved, from_offset, .next = (uint32_t)(source - saved->fields) };
        walk_next(&from);
        if (!plan_field(self, &from, &to))
            return false;
    }
    return true;
}

bool migration_plan(migration *plan, const tw_component *saved, const tw_component *current,
                    migration_mode mode)
{
    return plan_struct(&(planner){ plan, mode }, saved, 0, current, 0);
}
