#include "tools/bot/player/input_generator.h"

#include "common/base/random.h"
#include "protocol/schema/list.h"
#include "protocol/schema/walk.h"

#include <math.h>
#include <stdio.h>

#define TURN 6.283185307179586

static bool chance(input_generator *self, double probability)
{
    return random_between(&self->random, 0, 1) < probability;
}

static tw_value random_number(input_generator *self, const tw_field *field)
{
    tw_value value = { .type = TW_F64 };
    bool ranged = field->min != 0 || field->max != 0;
    if (field->as == TW_ANGLE && !ranged) {
        value.as.number = random_between(&self->random, 0, TURN);
        return value;
    }

    /* A field without a range is treated as a stick axis, or as a switch if it is unsigned. */
    bool is_unsigned = field->type >= TW_U8 && field->type <= TW_U64;
    double min = ranged ? field->min : is_unsigned ? 0 : -1;
    double max = ranged ? field->max : 1;
    if (min <= 0 && max >= 0 && chance(self, 0.5))
        return value;
    if (field->type == TW_F32 || field->type == TW_F64)
        value.as.number = random_between(&self->random, min, max);
    else
        value.as.number = floor(random_between(&self->random, ceil(min), floor(max) + 1));
    return value;
}

/* A rotation about the vertical axis, as when a player turns. */
static tw_value random_rotation(input_generator *self)
{
    float half_angle = (float)random_between(&self->random, 0, TURN / 2);
    return (tw_value){ TW_QUAT, .as.quat = { .y = sinf(half_angle), .w = cosf(half_angle) } };
}

static tw_value random_value(input_generator *self, const tw_field *field)
{
    if (field->as == TW_ENTITY)
        return (tw_value){ TW_U64, .as.natural = self->pick_target(self->context, &self->random) };
    switch (field->type) {
    case TW_BOOL:
        return (tw_value){ TW_BOOL, .as.boolean = chance(self, 0.5) };
    case TW_QUAT:
        return random_rotation(self);
    case TW_STRING:
        return (tw_value){ TW_STRING, .as.text = chance(self, 0.5) ? "" : "hi" };
    default:
        return random_number(self, field);
    }
}

static bool generate_element(input_generator *self, const tw_component *description, void *input,
                             const tw_field *field, uint32_t index, double seconds)
{
    if (field->type == TW_STRUCT) {
        void *inner = (char *)input + field->offset + index * field->of->size;
        return input_generate(self, field->of, inner, seconds);
    }
    if (!chance(self, seconds))
        return false;

    char path[TW_MAX_NAME + sizeof "[4294967295]"];
    snprintf(path, sizeof path, "%s[%u]", field->name, index);
    tw_value value = random_value(self, field);
    return tw_field_set(description, input, path, &value);
}

/* A list takes a new length as often as a field takes a new value. */
static bool generate_length(input_generator *self, void *input, const tw_field *list,
                            double seconds)
{
    if (!list->count_type || !chance(self, seconds))
        return false;
    list_resize(list, input, (uint32_t)random_between(&self->random, 0, walk_length(list) + 0.999));
    return true;
}

bool input_generate(input_generator *self, const tw_component *description, void *input,
                    double seconds)
{
    bool changed = false;
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        changed |= generate_length(self, input, &field, seconds);
        for (uint32_t index = 0; index < list_length(&field, input); index++)
            changed |= generate_element(self, description, input, &field, index, seconds);
    }
    return changed;
}
