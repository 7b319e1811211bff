/* Runs the plans that migration.c makes. */
#include "protocol/schema/list.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"
#include "server/saves/migration.h"

#define HINT "convert it in the game's migrate, or give the field a new name"

static bool is_empty(const tw_field *field, const char *data)
{
    return scalar_is_zero(data + field->offset, field->type == TW_STRING ? 1 : field->size);
}

static bool move(const migration_step *step, migration_row row)
{
    const tw_field *from = &step->from;
    if (is_empty(from, row.from))
        return true;
    if (!scalar_is_same_kind(from->type, step->to.type))
        return false;
    if (!row.superseded || is_empty(&step->to, row.to))
        return scalar_convert(from, row.from, &step->to, row.to);
    memcpy(row.superseded + from->offset, row.from + from->offset, from->size);
    return true;
}

static const migration_step *apply(const migration_step *steps, uint32_t count, migration_row row);

/* One list of one entity, on its way. */
typedef struct list_move {
    const migration_step *step;
    migration_row row;
    uint32_t length, bound; /* of the list that is being filled */
    const migration_step *misfit;
} list_move;

static void move_element(list_move *self, uint32_t from_index, uint32_t to_index)
{
    const migration_step *step = self->step;
    migration_row row = self->row;
    uint32_t from = walk_element(&step->from, from_index).offset;
    migration_row element = { row.from + from, row.to + walk_element(&step->to, to_index).offset,
                              row.left ? row.left + from : NULL,
                              row.superseded ? row.superseded + from : NULL };
    const migration_step *misfit = apply(step + 1, step->element_steps, element);
    self->misfit = self->misfit ? self->misfit : misfit;
}

static void append_element(list_move *self, uint32_t from_index)
{
    tw_field place = walk_element(&self->step->to, self->length);
    memset(self->row.to + place.offset, 0, place.size);
    move_element(self, from_index, self->length++);
}

/* A retained array does not say which of its elements had a place. Those within the list's length
 * are taken to have had one, and any other that brings a value is appended. */
static void merge_array(list_move *self)
{
    uint32_t held = self->length, extent = list_extent(&self->step->from, self->row.from);
    for (uint32_t i = 0; i < extent; i++) {
        if (i < held) {
            move_element(self, i, i);
        } else if (self->length < self->bound) {
            tw_field place = walk_element(&self->step->to, self->length);
            append_element(self, i);
            self->length -= scalar_is_zero(self->row.to + place.offset, place.size);
        }
    }
}

static uint32_t length_of(const tw_field *field, const char *data)
{
    return field->count_type ? list_length(field, data) : list_extent(field, data);
}

/* migration_settle describes a retained list. Any other is the same, with nothing past its end. */
static void append_elements(list_move *self)
{
    const tw_field *from = &self->step->from;
    uint32_t waiting = length_of(from, self->row.from), taken = 0;
    for (uint32_t i = 0; i < self->length && waiting + i < walk_length(from); i++)
        move_element(self, waiting + i, i);
    while (taken < waiting && self->length < self->bound)
        append_element(self, taken++);
    if (!self->row.left || !from->count_type)
        return;

    list_set_count(from, self->row.left, self->step->count_is_saved ? waiting - taken : 0);
    if (!self->step->count_is_saved) { /* what an array holds past its own count is not data */
        uint32_t used = waiting * description_element_size(from);
        memset(self->row.left + from->offset + used, 0, from->size - used);
    }
}

static const migration_step *move_list(const migration_step *step, migration_row row)
{
    bool merges = row.superseded != NULL;
    list_move self = { step, row, merges ? length_of(&step->to, row.to) : 0,
                       .bound = walk_length(&step->to) };
    uint32_t held = self.length;
    if (merges && !step->from.count_type)
        merge_array(&self);
    else
        append_elements(&self);
    if (step->to.count_type && self.length != held)
        list_set_count(&step->to, row.to, self.length);
    return self.misfit;
}

static const migration_step *apply(const migration_step *steps, uint32_t count, migration_row row)
{
    const migration_step *first = NULL;
    for (const migration_step *step = steps; count; step += 1 + step->element_steps) {
        count -= 1 + step->element_steps;
        const migration_step *misfit = step->is_list     ? move_list(step, row)
                                       : move(step, row) ? NULL
                                                         : step;
        if (!misfit && !step->is_list && row.left)
            memset(row.left + step->from.offset, 0, step->from.size);
        first = first ? first : misfit;
    }
    return first;
}

const migration_step *migration_apply(const migration *plan, migration_row row)
{
    return apply(plan->items, plan->count, row);
}

static void reverse(char *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        char first = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = first;
    }
}

/* Until now each element is where it was saved, so that `migrate` finds it there. */
static void settle_list(const tw_field *list, const char *from, char *left)
{
    char *bytes = left + list->offset;
    size_t size = description_element_size(list);
    uint32_t saved = list_length(list, from), waiting = list_length(list, left);
    waiting = waiting < saved ? waiting : saved;
    size_t taken_bytes = (saved - waiting) * size;
    if (scalar_is_zero(bytes + taken_bytes, waiting * size)) {
        list_set_count(list, left, 0);
        memmove(bytes + taken_bytes, bytes + saved * size, list->size - saved * size);
        memset(bytes + list->size - waiting * size, 0, waiting * size);
        saved -= waiting;
    }
    uint32_t extent = list_extent(list, left);
    size_t end = (extent > saved ? extent : saved) * size;
    if (extent && taken_bytes) { /* a rotation, which moves those that were taken to the end */
        reverse(bytes, taken_bytes);
        reverse(bytes + taken_bytes, end - taken_bytes);
        reverse(bytes, end);
    }
}

void migration_settle(const tw_component *saved, const char *from, char *left)
{
    for (field_walk at = { .owner = saved }; walk_next(&at);) {
        const tw_field *field = &at.field;
        if (field->of && list_is_within(field->of))
            for (uint32_t i = 0; i < walk_length(field); i++) {
                uint32_t offset = walk_element(field, i).offset;
                migration_settle(field->of, from + offset, left + offset);
            }
        if (field->count_type)
            settle_list(field, from, left);
    }
}

bool migration_explain(const migration_step *step, error *problem)
{
    const tw_field *from = &step->from, *to = &step->to;
    if (!scalar_is_same_kind(from->type, to->type))
        return error_fail(problem, "%s.%s was saved as %s and is now %s; " HINT, step->owner,
                          to->name, description_type_name(from->type),
                          description_type_name(to->type));
    return error_fail(problem, "%s.%s cannot hold a %s that was saved; widen it, " HINT,
                      step->owner, to->name, to->type == TW_STRING ? "string" : "number");
}
