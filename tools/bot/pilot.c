#include "tools/bot/pilot.h"

#include "common/base/random.h"
#include "protocol/schema/description.h"

#include <math.h>
#include <stdio.h>

#define TURN 6.283185307179586

static bool happens(pilot *self, double probability)
{
    return random_between(&self->random, 0, 1) < probability;
}

static tw_value draw_number(pilot *self, const tw_field *field)
{
    tw_value value = { .type = TW_F64 };
    bool ranged = field->min != 0 || field->max != 0;
    if (field->as == TW_ANGLE && !ranged) {
        value.as.number = random_between(&self->random, 0, TURN);
        return value;
    }

    /* Without a range, guess at a stick or a switch. */
    bool is_unsigned = field->type >= TW_U8 && field->type <= TW_U64;
    double min = ranged ? field->min : is_unsigned ? 0 : -1;
    double max = ranged ? field->max : 1;
    if (min <= 0 && max >= 0 && happens(self, 0.5))
        return value;
    if (field->type == TW_F32 || field->type == TW_F64)
        value.as.number = random_between(&self->random, min, max);
    else
        value.as.number = floor(random_between(&self->random, ceil(min), floor(max) + 1));
    return value;
}

/* About the vertical, as a player turns. */
static tw_value draw_rotation(pilot *self)
{
    float half_angle = (float)random_between(&self->random, 0, TURN / 2);
    return (tw_value){ TW_QUAT, .as.quat = { .y = sinf(half_angle), .w = cosf(half_angle) } };
}

static tw_value draw(pilot *self, const tw_field *field)
{
    if (field->as == TW_ENTITY)
        return (tw_value){ TW_U64, .as.natural = self->pick_target(self->context, &self->random) };
    switch (field->type) {
    case TW_BOOL:
        return (tw_value){ TW_BOOL, .as.boolean = happens(self, 0.5) };
    case TW_QUAT:
        return draw_rotation(self);
    case TW_STRING:
        return (tw_value){ TW_STRING, .as.text = happens(self, 0.5) ? "" : "hi" };
    default:
        return draw_number(self, field);
    }
}

static uint32_t element_count(const tw_field *field)
{
    return field->size / description_element_size(field);
}

static bool steer_element(pilot *self, const tw_component *description, void *input,
                          const tw_field *field, uint32_t index, double seconds)
{
    if (field->type == TW_STRUCT) {
        void *inner = (char *)input + field->offset + index * field->of->size;
        return pilot_steer(self, field->of, inner, seconds);
    }
    if (!happens(self, seconds))
        return false;

    char path[TW_MAX_NAME + sizeof "[4294967295]"];
    snprintf(path, sizeof path, "%s[%u]", field->name, index);
    tw_value value = draw(self, field);
    return tw_field_set(description, input, element_count(field) > 1 ? path : field->name, &value);
}

bool pilot_steer(pilot *self, const tw_component *description, void *input, double seconds)
{
    bool changed = false;
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        for (uint32_t index = 0, count = element_count(&field); index < count; index++)
            changed |= steer_element(self, description, input, &field, index, seconds);
    }
    return changed;
}
