#include "tests/sim/random/schema.h"

#include "tests/sim/random/dice.h"

#include <stdio.h>

enum { MAX_DEPTH = 2, MAX_SMALL_STRUCT = 160, LARGE_BYTES = 2400 };

typedef struct described {
    tw_component component;
    tw_field fields[MAX_FIELDS + 1];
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

static described *begin_struct(random_schema *self)
{
    described *made = zeroed(sizeof *made);
    snprintf(made->name, sizeof made->name, "S%u", self->structs.count);
    made->component = (tw_component){ TW_DESCRIBE_(made->name, made->fields, 0, 0, 8) };
    must(array_push(&self->structs, made));
    return made;
}

/* Every field starts on eight bytes, which suits all types and leaves padding between them. */
static void append(described *to, tw_field field)
{
    static const char *const names[MAX_FIELDS + 1] = { "x", "y", "z", "d", "e", "f",
                                                       "g", "h", "i", "j", "k" };
    field.name = names[to->component.field_count];
    field.offset = to->component.size;
    to->fields[to->component.field_count++] = field;
    to->component.size += (field.size + 7) / 8 * 8;
}

static void draw_real_options(tw_field *field, uint64_t *dice)
{
    field->precision = PICK(dice, double, 0, 0, 1e-4, 0.01, 0.01, 0.3, 1, 50);
    field->motion = field->precision > 0 && one_in(dice, 2) ? TW_LINEAR : TW_STEP;
    if (one_in(dice, 4)) {
        field->as = TW_ANGLE;
    } else if (one_in(dice, 3)) {
        field->min = PICK(dice, double, -1000, -0.7, 0, 12.345);
        field->max = field->min + PICK(dice, double, 0.1, 1, 99.9, 1e5);
    }
}

static void draw_integer_options(tw_field *field, uint64_t *dice)
{
    if (field->type == TW_U64 && one_in(dice, 2)) {
        field->as = TW_ENTITY;
    } else if (one_in(dice, 2)) {
        field->min =
            field->type <= TW_I64 ? PICK(dice, double, -100, -1, 0, 5) : PICK(dice, double, 0, 5);
        field->max =
            field->min + (sizes[field->type] == 1 ? PICK(dice, double, 1, 7, 8, 120)
                                                  : PICK(dice, double, 1, 1023, 1024, 3e4));
    }
}

static described *draw_struct(random_schema *self, uint64_t *dice, uint32_t depth);

static tw_field draw_field(random_schema *self, uint64_t *dice, uint32_t depth)
{
    tw_field field = { .type = TW_BOOL +
                               random_below(dice, depth < MAX_DEPTH ? TW_STRUCT : TW_STRING) };
    if (one_in(dice, 5))
        field.type = TW_F32;
    field.sync = PICK(dice, uint32_t, 0, 0, 0, 0, 0, TW_SYNC_ALL, TW_SYNC_OWNER, TW_SYNC_NONE);

    if (field.type == TW_STRUCT)
        field.of = &draw_struct(self, dice, depth + 1)->component;
    else if (field.type == TW_STRING)
        field.size = PICK(dice, uint32_t, 1, 2, 8, 9, 17, 40);
    else if (field.type == TW_QUAT)
        field.precision = PICK(dice, double, 0, 1e-7, 1e-5, 1e-3, 0.05, 1);
    else if (field.type == TW_F32 || field.type == TW_F64)
        draw_real_options(&field, dice);
    else if (field.type != TW_BOOL)
        draw_integer_options(&field, dice);

    if (field.type != TW_STRING) {
        uint32_t length = PICK(dice, uint32_t, 1, 1, 1, 1, 1, 1, 2, 3, 9);
        field.size = element_size(&field);
        field.size *= field.size * length <= MAX_SMALL_STRUCT ? length : 1;
    }
    return field;
}

static described *draw_struct(random_schema *self, uint64_t *dice, uint32_t depth)
{
    described *made = begin_struct(self);
    uint32_t count = PICK(dice, uint32_t, 1, 1, 2, 2, 3, 4, MAX_FIELDS);
    while (count-- && made->component.size < MAX_SMALL_STRUCT)
        append(made, draw_field(self, dice, depth));
    return made;
}

static described *draw_position(random_schema *self, uint64_t *dice)
{
    described *made = begin_struct(self);
    tw_field axis = { .type = one_in(dice, 3) ? TW_F64 : TW_F32 };
    axis.size = sizes[axis.type];
    axis.precision = PICK(dice, double, 0, 0.001, 0.01, 0.01, 0.25);
    axis.motion = axis.precision > 0 && !one_in(dice, 4) ? TW_LINEAR : TW_STEP;
    for (uint32_t count = 2 + random_below(dice, 2); count > 0; count--)
        append(made, axis);
    return made;
}

static void list_atoms(kind *self, const tw_component *of, uint32_t offset, uint32_t sync)
{
    for (uint32_t i = 0; i < of->field_count; i++) {
        const tw_field *field = &of->fields[i];
        uint32_t narrowest = field->sync > sync ? field->sync : sync;
        uint32_t size = element_size(field);
        self->has_linear |= field->motion == TW_LINEAR;
        for (uint32_t at = offset + field->offset, n = field->size / size; n--; at += size) {
            if (field->of)
                list_atoms(self, field->of, at, narrowest);
            else
                must(array_push(&self->atoms, (atom){ field, at, size, narrowest }));
        }
    }
}

static kind *add_kind(random_schema *self, uint64_t *dice, described *made)
{
    tw_component *component = &made->component;
    component->sync =
        one_in(dice, 4) ? PICK(dice, uint32_t, 0, TW_SYNC_OWNER, TW_SYNC_OWNER) : TW_SYNC_ALL;
    component->storage = one_in(dice, 4) ? TW_SPARSE : TW_TABLE;
    self->all[self->count] = component;
    kind *added = &self->kinds[self->count++];
    added->description = component;
    list_atoms(added, component, 0, component->sync ? component->sync : TW_SYNC_NONE);
    return added;
}

void random_schema_draw(random_schema *self, uint64_t *dice)
{
    *self = (random_schema){ .has_large = one_in(dice, 6) };
    if (!one_in(dice, 8))
        self->position = add_kind(self, dice, draw_position(self, dice));
    if (self->has_large) {
        described *made = draw_struct(self, dice, 0);
        append(made, (tw_field){ .type = PICK(dice, uint32_t, TW_U64, TW_QUAT, TW_STRING),
                                 .size = LARGE_BYTES });
        add_kind(self, dice, made)->is_large = true;
    }
    for (uint32_t more = 1 + random_below(dice, MAX_KINDS - 2); more > 0; more--)
        add_kind(self, dice, one_in(dice, 6) ? begin_struct(self) : draw_struct(self, dice, 0));

    for (uint32_t i = 0, synced = 0; i < self->count; i++)
        if (reaches(self->all[i]->sync, true))
            self->synced[synced++] = self->all[i];
}

void random_schema_free(random_schema *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        array_free(&self->kinds[i].atoms);
    for (uint32_t i = 0; i < self->structs.count; i++)
        free(self->structs.items[i]);
    array_free(&self->structs);
}
