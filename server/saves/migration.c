#include "server/saves/migration.h"

#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"

#define HINT "convert it in the game's migrate, or give the field a new name"

typedef struct planner {
    migration *plan;
    migration_mode mode;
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

bool migration_is_unchanged(const tw_component *saved, const tw_component *current)
{
    if (saved->size != current->size || saved->field_count != current->field_count)
        return false;
    for (field_walk to = { .owner = current }; walk_next(&to);) {
        const tw_field *from = source_of(saved, &to.field);
        if (!from || from->type != to.field.type || from->offset != to.field.offset ||
            from->size != to.field.size ||
            (from->of && !migration_is_unchanged(from->of, to.field.of)))
            return false;
    }
    return true;
}

tw_field migration_gap(const tw_component *saved, uint32_t index)
{
    const tw_field *fields = saved->fields;
    uint32_t start = index < saved->field_count ? fields[index].offset + fields[index].size : 0;
    uint32_t end = saved->size;
    for (uint32_t i = 0; i < saved->field_count; i++)
        if (fields[i].offset >= start && fields[i].offset < end)
            end = fields[i].offset;
    return (tw_field){ .offset = start, .size = end - start };
}

bool migration_is_zero(const char *bytes, size_t size)
{
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Planning. */

static bool is_same_kind(const tw_field *from, const tw_field *to)
{
    return from->type == to->type || (from->type <= TW_F64 && to->type <= TW_F64);
}

static bool add_copy(planner *self, uint32_t from_offset, uint32_t to_offset, uint32_t size)
{
    migration_step step = { .from = { .offset = from_offset, .size = size },
                            .to = { .offset = to_offset, .size = size } };
    return !size || array_push(self->plan, step);
}

static bool plan_struct(planner *self, const tw_component *saved, uint32_t from_offset,
                        const tw_component *current, uint32_t to_offset);

static bool plan_field(planner *self, const char *owner, tw_field from, tw_field to)
{
    /* This step fails for any value but zero. */
    if (!is_same_kind(&from, &to))
        return array_push(self->plan, (migration_step){ owner, from, to });

    uint32_t count = walk_length(&from) < walk_length(&to) ? walk_length(&from) : walk_length(&to);
    from = walk_element(&from, 0);
    to = walk_element(&to, 0);
    if (self->mode == MIGRATION_FILL && from.type == to.type && from.size == to.size &&
        (!to.of || migration_is_unchanged(from.of, to.of)))
        return add_copy(self, from.offset, to.offset, count * to.size);

    for (uint32_t i = 0; i < count; i++, from.offset += from.size, to.offset += to.size)
        if (!(to.of ? plan_struct(self, from.of, from.offset, to.of, to.offset)
                    : array_push(self->plan, (migration_step){ owner, from, to })))
            return false;
    return true;
}

static bool plan_gaps(planner *self, const tw_component *saved, uint32_t from_offset,
                      uint32_t to_offset)
{
    for (uint32_t i = 0; i <= saved->field_count; i++) {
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
        tw_field from = *source;
        from.offset += from_offset;
        if (!plan_field(self, current->name, from, to.field))
            return false;
    }
    return true;
}

bool migration_plan(migration *plan, const tw_component *saved, const tw_component *current,
                    migration_mode mode)
{
    return plan_struct(&(planner){ plan, mode }, saved, 0, current, 0);
}

/* Applying. */

static bool is_empty(const tw_field *field, const char *data)
{
    return migration_is_zero(data + field->offset, field->type == TW_STRING ? 1 : field->size);
}

static bool convert(const migration_step *step, const char *from, char *to)
{
    if (step->from.type == step->to.type && step->from.size == step->to.size) {
        memcpy(to + step->to.offset, from + step->from.offset, step->to.size);
        return true;
    }
    tw_value value;
    if (!scalar_get(&step->from, from, &value))
        return false;
    if (value.type == TW_BOOL)
        value = (tw_value){ TW_U64, .as.natural = value.as.boolean };
    else if (step->to.type == TW_BOOL && value.type != TW_F64 && value.as.natural <= 1)
        value = (tw_value){ TW_BOOL, .as.boolean = value.as.natural };
    return scalar_set(&step->to, to, &value);
}

static bool move(const migration_step *step, migration_row row)
{
    const tw_field *from = &step->from;
    if (is_empty(from, row.from))
        return true;
    if (!is_same_kind(from, &step->to))
        return false;
    if (!row.superseded || is_empty(&step->to, row.to))
        return convert(step, row.from, row.to);
    memcpy(row.superseded + from->offset, row.from + from->offset, from->size);
    return true;
}

const migration_step *migration_apply(const migration *plan, migration_row row)
{
    const migration_step *misfit = NULL;
    for (uint32_t i = 0; i < plan->count; i++) {
        const migration_step *step = &plan->items[i];
        if (!move(step, row))
            misfit = misfit ? misfit : step;
        else if (row.left)
            memset(row.left + step->from.offset, 0, step->from.size);
    }
    return misfit;
}

bool migration_explain(const migration_step *step, error *problem)
{
    const tw_field *from = &step->from, *to = &step->to;
    if (!is_same_kind(from, to))
        return error_fail(problem, "%s.%s was saved as %s and is now %s; " HINT, step->owner,
                          to->name, description_type_name(from->type),
                          description_type_name(to->type));
    return error_fail(problem, "%s.%s cannot hold a %s that was saved; widen it, " HINT,
                      step->owner, to->name, to->type == TW_STRING ? "string" : "number");
}
