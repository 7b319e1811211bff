#include "tools/bot/player/input_generator.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct Stick {
    float tilt[2];
} Stick;

typedef struct Pad {
    Stick sticks[2];
    double throttle;
    float aim;
    int16_t gear;
    bool fire;
    tw_entity target;
    tw_quat look;
    char chat[8];
    uint8_t combo[3], combo_length;
} Pad;

static const tw_field stick_fields[] = { { TW_FIELD(Stick, tilt) } };
static const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };
static const tw_field pad_fields[] = {
    { TW_FIELD_OF(Pad, sticks, Stick) },
    { TW_FIELD(Pad, throttle), .min = 10, .max = 20 },
    { TW_FIELD(Pad, aim), .as = TW_ANGLE },
    { TW_FIELD(Pad, gear), .min = -1, .max = 5 },
    { TW_FIELD(Pad, fire) },
    { TW_FIELD(Pad, target), .as = TW_ENTITY },
    { TW_FIELD(Pad, look) },
    { TW_FIELD(Pad, chat) },
    { TW_FIELD(Pad, combo), .min = 1, .max = 4, TW_COUNTED_BY(Pad, combo_length) },
};
static const tw_component Pad_component = { TW_COMPONENT(Pad, pad_fields) };

static tw_entity pick_fixed_target(void *context, uint64_t *random)
{
    (void)random;
    return *(tw_entity *)context;
}

static tw_entity target = UINT64_MAX - 1;
static input_generator generator = { 1, pick_fixed_target, &target };

Test(input_generator, a_list_takes_every_length_and_fills_its_elements)
{
    Pad pad = { 0 };
    unsigned lengths = 0;
    for (int i = 0; i < 100; i++) {
        input_generate(&generator, &Pad_component, &pad, 1);
        lengths |= 1U << pad.combo_length;
        for (int n = 0; n < pad.combo_length; n++)
            cr_assert(pad.combo[n] >= 1 && pad.combo[n] <= 4);
    }
    cr_assert_eq(lengths, 0xf);
}

Test(input_generator, every_field_covers_its_range_and_stays_inside)
{
    Pad pad = { 0 };
    unsigned gears = 0, shots = 0, chats = 0, rests = 0;
    float widest_aim = 0;
    for (int i = 0; i < 1000; i++) {
        cr_assert(input_generate(&generator, &Pad_component, &pad, 1));
        cr_assert(pad.throttle >= 10 && pad.throttle <= 20);
        cr_assert(pad.gear >= -1 && pad.gear <= 5);
        cr_assert(pad.aim >= 0 && pad.aim < 6.284);
        cr_assert_leq(fabsf(pad.sticks[1].tilt[1]), 1);
        cr_assert_eq(pad.target, target);
        cr_assert_float_eq(hypotf(pad.look.y, pad.look.w), 1, 1e-6);
        gears |= 1U << (pad.gear + 1);
        shots += pad.fire;
        chats += pad.chat[0] != 0;
        rests += pad.sticks[1].tilt[1] == 0;
        widest_aim = fmaxf(widest_aim, pad.aim);
    }
    cr_assert_eq(gears, 0x7f);
    cr_assert_gt(widest_aim, 6.2);
    cr_assert(shots > 440 && shots < 560 && chats > 440 && chats < 560);
    cr_assert(rests > 440 && rests < 560);
}

Test(input_generator, a_value_is_held_for_a_second_on_average)
{
    Pad pad = { 0 };
    unsigned changes = 0;
    for (int tick = 0; tick < 1000 * 30; tick++) {
        double throttle = pad.throttle;
        input_generate(&generator, &Pad_component, &pad, 1.0 / 30);
        changes += pad.throttle != throttle;
    }
    cr_assert(changes > 900 && changes < 1100);
}
