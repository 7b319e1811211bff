#include "tests/simulation/schema.h"

#include "tests/simulation/draw.h"

#include <stdio.h>

enum { MAX_DEPTH = 2, MAX_SMALL_STRUCT = 160, LARGE_BYTES = 2400, NO_COUNT = INT32_MAX };

typedef struct described {
    tw_component component;
    tw_field fields[MAX_FIELDS + 1];
    tw_field counts[MAX_FIELDS + 1]; /* of the lists, as the model's leaves need them */
    char name[16];
} described;

static const uint8_t sizes[] = {
    [TW_BOOL] = 1, [TW_I8] = 1,  [TW_I16] = 2, [TW_I32] = 4, [TW_I64] = 8, [TW_U8] = 1,
    [TW_U16] = 2,  [TW_U32] = 4, [TW_U64] = 8, [TW_F32] = 4, [TW_F64] = 8, [TW_QUAT] = 16,
};

static uint32_t element_size(const tw_field *field)
{
    return field->of                  ? field->of->size
           : field->type == TW_STRING ? field->size
                                      : sizes[field->type];
}

static uint32_t length_of(const tw_field *field)
{
    return field->size / element_size(field);
}

static described *begin_struct(random_schema *self)
{
    described *created = zeroed(sizeof *created);
    snprintf(created->name, sizeof created->name, "S%u", self->structs.count);
    created->component = (tw_component){ TW_DESCRIBE_(created->name, created->fields, 0, 0, 8) };
    must(array_push(&self->structs, created));
    return created;
}

/* Every field starts on eight bytes, which suits all types and leaves padding between them. */
static void append(described *to, tw_field field)
{
    static const char *const names[MAX_FIELDS + 1] = { "x", "y", "z", "d", "e", "f",
                                                       "g", "h", "i", "j", "k" };
    field.name = names[to->component.field_count];
    static const char *const counts[MAX_FIELDS + 1] = { "X", "Y", "Z", "D", "E", "F",
                                                        "G", "H", "I", "J", "K" };
    if (field.count_type) {
        field.count_name = counts[to->component.field_count];
        field.count_offset = to->component.size;
        to->component.size += 8;
        to->counts[to->component.field_count] =
            (tw_field){ .type = field.count_type, .max = length_of(&field) };
    }
    field.offset = to->component.size;
    to->fields[to->component.field_count++] = field;
    to->component.size += (field.size + 7) / 8 * 8;
}

static void draw_real_options(tw_field *field, uint64_t *rng)
{
    field->precision = PICK(rng, double, 0, 0, 1e-4, 0.01, 0.01, 0.3, 1, 50);
    field->motion = field->precision > 0 && one_in(rng, 2) ? TW_LINEAR : TW_STEP;
    if (one_in(rng, 4)) {
        field->as = TW_ANGLE;
    } else if (one_in(rng, 3)) {
        field->min = PICK(rng, double, -1000, -0.7, 0, 12.345);
        field->max = field->min + PICK(rng, double, 0.1, 1, 99.9, 1e5);
    }
}

static void draw_integer_options(tw_field *field, uint64_t *rng)
{
    if (field->type == TW_U64 && one_in(rng, 2)) {
        field->as = TW_ENTITY;
    } else if (one_in(rng, 2)) {
        field->min =
            field->type <= TW_I64 ? PICK(rng, double, -100, -1, 0, 5) : PICK(rng, double, 0, 5);
        field->max = field->min + (sizes[field->type] == 1 ? PICK(rng, double, 1, 7, 8, 120)
                                                           : PICK(rng, double, 1, 1023, 1024, 3e4));
    }
}

static described *draw_struct(random_schema *self, uint64_t *rng, uint32_t depth);

static tw_field draw_field(random_schema *self, uint64_t *rng, uint32_t depth)
{
    tw_field field = { .type =
                           TW_BOOL + random_below(rng, depth < MAX_DEPTH ? TW_STRUCT : TW_STRING) };
    if (one_in(rng, 5))
        field.type = TW_F32;
    field.sync = PICK(rng, uint32_t, 0, 0, 0, 0, 0, TW_SYNC_ALL, TW_SYNC_OWNER, TW_SYNC_NONE);

    if (field.type == TW_STRUCT)
        field.of = &draw_struct(self, rng, depth + 1)->component;
    else if (field.type == TW_STRING)
        field.size = PICK(rng, uint32_t, 1, 2, 8, 9, 17, 40);
    else if (field.type == TW_QUAT)
        field.precision = PICK(rng, double, 0, 1e-7, 1e-5, 1e-3, 0.05, 1);
    else if (field.type == TW_F32 || field.type == TW_F64)
        draw_real_options(&field, rng);
    else if (field.type != TW_BOOL)
        draw_integer_options(&field, rng);

    if (field.type != TW_STRING) {
        uint32_t length = PICK(rng, uint32_t, 1, 1, 1, 1, 1, 1, 2, 3, 9);
        field.size = element_size(&field);
        field.size *= field.size * length <= MAX_SMALL_STRUCT ? length : 1;
        if (one_in(rng, length > 1 ? 2 : 12))
            field.count_type = PICK(rng, uint32_t, TW_U8, TW_I8, TW_U16, TW_I32, TW_U64);
    }
    return field;
}

static described *draw_struct(random_schema *self, uint64_t *rng, uint32_t depth)
{
    described *created = begin_struct(self);
    uint32_t count = PICK(rng, uint32_t, 1, 1, 2, 2, 3, 4, MAX_FIELDS);
    while (count-- && created->component.size < MAX_SMALL_STRUCT)
        append(created, draw_field(self, rng, depth));
    return created;
}

static described *draw_position(random_schema *self, uint64_t *rng)
{
    described *created = begin_struct(self);
    tw_field axis = { .type = one_in(rng, 3) ? TW_F64 : TW_F32 };
    axis.size = sizes[axis.type];
    axis.precision = PICK(rng, double, 0, 0.001, 0.01, 0.01, 0.25);
    axis.motion = axis.precision > 0 && !one_in(rng, 4) ? TW_LINEAR : TW_STEP;
    for (uint32_t count = 2 + random_below(rng, 2); count > 0; count--)
        append(created, axis);
    return created;
}

/* `count` is the number of the leaf that counts the innermost list, or NO_COUNT. */
static void add_leaf(model_component *self, model_leaf added, uint32_t count)
{
    added.count_distance = count == NO_COUNT ? 0 : self->leaves.count - count;
    must(array_push(&self->leaves, added));
}

/* `within` has the struct's offset, its audience and its index in the innermost list. */
static void list_leaves(model_component *self, const tw_component *of, model_leaf within,
                        uint32_t outer_count)
{
    for (uint32_t i = 0; i < of->field_count; i++) {
        const tw_field *field = &of->fields[i];
        model_leaf next = within;
        next.sync = field->sync > within.sync ? field->sync : within.sync;
        uint32_t count = field->count_type ? self->leaves.count : outer_count;
        if (field->count_type)
            add_leaf(self,
                     (model_leaf){ &((const described *)of)->counts[i],
                                   within.offset + field->count_offset, sizes[field->count_type],
                                   next.sync, .index = within.index },
                     outer_count);
        self->has_linear |= field->motion == TW_LINEAR && count == NO_COUNT;
        next.field = field;
        next.size = element_size(field);
        for (uint32_t n = 0; n < length_of(field); n++) {
            next.offset = within.offset + field->offset + n * next.size;
            next.index = field->count_type ? n : within.index;
            if (field->of)
                list_leaves(self, field->of, next, count);
            else
                add_leaf(self, next, count);
        }
    }
}

static model_component *add_component(random_schema *self, uint64_t *rng, described *created)
{
    tw_component *component = &created->component;
    component->sync =
        one_in(rng, 4) ? PICK(rng, uint32_t, 0, TW_SYNC_OWNER, TW_SYNC_OWNER) : TW_SYNC_ALL;
    component->storage = one_in(rng, 4) ? TW_SPARSE : TW_TABLE;
    self->all[self->count] = component;
    model_component *added = &self->components[self->count++];
    added->description = component;
    list_leaves(added, component,
                (model_leaf){ .sync = component->sync ? component->sync : TW_SYNC_NONE }, NO_COUNT);
    return added;
}

void random_schema_draw(random_schema *self, uint64_t *rng)
{
    *self = (random_schema){ .has_large = one_in(rng, 6) };
    if (!one_in(rng, 8))
        self->position = add_component(self, rng, draw_position(self, rng));
    if (self->has_large) {
        described *created = draw_struct(self, rng, 0);
        append(created, (tw_field){ .type = PICK(rng, uint32_t, TW_U64, TW_QUAT, TW_STRING),
                                    .size = LARGE_BYTES });
        add_component(self, rng, created)->is_large = true;
    }
    for (uint32_t more = 1 + random_below(rng, MAX_COMPONENTS - 2); more > 0; more--)
        add_component(self, rng, one_in(rng, 6) ? begin_struct(self) : draw_struct(self, rng, 0));

    for (uint32_t i = 0, synced = 0; i < self->count; i++)
        if (reaches(self->all[i]->sync, true))
            self->synced[synced++] = self->all[i];
}

void random_schema_free(random_schema *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        array_free(&self->components[i].leaves);
    for (uint32_t i = 0; i < self->structs.count; i++)
        free(self->structs.items[i]);
    array_free(&self->structs);
}
