/* Clients whose structs are from another version of the game than the server's. */
#include "tests/lists/bag.h"

#include <float.h>

TestSuite(late_client, .fini = game_close);

static tw_client *client;
static const tw_client_status *status;
static tw_entity player;
static const tw_component *served, *own;
static alignas(8) char event[1024];

static void take_event(void *unused, tw_client *polled)
{
    (void)unused;
    for (const tw_change *change; (change = tw_client_next_change(polled));)
        if (change->kind == TW_EVENT && change->component == own)
            memcpy(event, change->data, own->size);
}

static void begin(const tw_component *on_server, const tw_component *on_client, bool is_input)
{
    game_close();
    game_open(served = on_server, is_input);
    rig_client *joined = game_connect(own = on_client, (rig_client_options){ .frame = take_event });
    client = rig_mirror(joined);
    cr_assert_eq(rig_state(joined), TW_CONNECTED, "%s", tw_client_error(client));
    status = tw_client_get_status(client);
    player = rig_player(joined);
}

/* What the client reads of the value, which must be the same as a component and as an event. */
static const void *receive(const void *value)
{
    tw_component_set(world, player, served, value);
    tw_event_send_all(world, served, value);
    rig_run(game, 5);
    const void *read = tw_client_get_component(client, player, own);
    cr_assert_arr_eq(read, event, own->size);
    cr_assert_eq(status->mismatches, 0);
    return read;
}

/* Likewise what the game gets, as an input and as an event. */
static const void *send_up(const void *value)
{
    cr_assert(tw_client_send_input(client, own, value) && tw_client_send_event(client, own, value));
    rig_run(game, 15);
    cr_assert_arr_eq(heard, applied, served->size);
    return heard;
}

/* Since the last call. `part` is NULL for none. */
static void expect_misfit(const char *part)
{
    static uint64_t before;
    cr_assert_eq(status->misfits > before, part != NULL, "%s", status->misfit);
    if (part)
        assert_contains(status->misfit, part);
    before = status->misfits;
}

typedef struct Old {
    uint16_t hp, slots[2];
    char title[4];
    int8_t mood;
    bool brave;
    float speed;
} Old;
DESCRIBE(Old, "Hero", { TW_FIELD(Old, hp) }, { TW_FIELD(Old, slots) }, { TW_FIELD(Old, title) },
         { TW_FIELD(Old, mood) }, { TW_FIELD(Old, brave) }, { TW_FIELD(Old, speed) });

typedef struct New {
    double speed;
    uint32_t life, slots[3];
    float mood;
    char title[11];
    uint8_t brave;
} New;
static const tw_field new_fields[] = {
    { TW_FIELD(New, speed) }, { TW_FIELD(New, life), .was = "health hp" },
    { TW_FIELD(New, slots) }, { TW_FIELD(New, mood) },
    { TW_FIELD(New, title) }, { TW_FIELD(New, brave) },
};
static const tw_component New_component = { TW_COMPONENT(New, new_fields), .sync = TW_SYNC_ALL,
                                            .was = "Hero" };

static const Old OLD = { 500, { 1, 2 }, "Ada", -3, true, 1.5F };
static const New NEW = { 1.5, 500, { 1, 2 }, -3, "Ada", 1 };

/* Each way of not fitting, and the nearest that an Old holds. */
static const struct {
    New given;
    Old nearest;
    const char *old_field;
} MISFITS[] = {
    { { .life = 70000 }, { .hp = UINT16_MAX }, ".hp" },
    { { .slots = { 1, 2, 3 } }, { .slots = { 1, 2 } }, ".slots" },
    { { .title = "Zoë" }, { .title = "Zo" }, ".title" },
    { { .mood = 2.6F }, { .mood = 3 }, ".mood" },
    { { .mood = -1e30F }, { .mood = INT8_MIN }, ".mood" },
    { { .brave = 2 }, { .brave = true }, ".brave" },
    { { .speed = -1e300 }, { .speed = -FLT_MAX }, ".speed" },
};

Test(late_client, an_old_client_reads_a_new_game_and_is_told_what_does_not_fit)
{
    begin(&New_component, &Old_component, false);
    cr_assert_arr_eq(receive(&NEW), &OLD, sizeof OLD);
    expect_misfit(NULL);
    for (size_t i = 0; i < COUNT_OF(MISFITS); i++) {
        cr_assert_arr_eq(receive(&MISFITS[i].given), &MISFITS[i].nearest, sizeof OLD, "%zu", i);
        expect_misfit(MISFITS[i].old_field);
    }
    cr_assert_str_eq(status->misfit, "Hero.speed cannot hold what the server sent");
    cr_assert_eq(tw_client_component_named(client, "Hero"),
                 tw_client_component_named(client, "New"));
}

Test(late_client, an_old_client_sends_to_a_new_game)
{
    begin(&New_component, &Old_component, true);
    cr_assert_arr_eq(send_up(&OLD), &NEW, sizeof NEW);
    expect_misfit(NULL);
}

Test(late_client, a_new_client_reads_an_old_game)
{
    begin(&Old_component, &New_component, false);
    cr_assert_arr_eq(receive(&OLD), &NEW, sizeof NEW);
    expect_misfit(NULL);
}

Test(late_client, a_new_client_sends_to_an_old_game_and_is_told_what_does_not_fit)
{
    begin(&Old_component, &New_component, true);
    cr_assert_arr_eq(send_up(&NEW), &OLD, sizeof OLD);
    expect_misfit(NULL);
    for (size_t i = 0; i < COUNT_OF(MISFITS); i++) {
        cr_assert_arr_eq(send_up(&MISFITS[i].given), &MISFITS[i].nearest, sizeof OLD, "%zu", i);
        expect_misfit(i ? MISFITS[i].old_field : ".life");
    }
    cr_assert_str_eq(status->misfit, "the server cannot hold what was sent in New.speed");
}

typedef struct Fine {
    double x, y;
} Fine;
typedef struct Coarse {
    float x;
    int16_t y;
} Coarse;
DESCRIBE(Fine, "Spot", { TW_FIELD(Fine, x), .precision = 0.01, .motion = TW_LINEAR },
         { TW_FIELD(Fine, y), .precision = 0.01, .motion = TW_LINEAR });
DESCRIBE(Coarse, "Spot", { TW_FIELD(Coarse, x) }, { TW_FIELD(Coarse, y) });

Test(late_client, a_converted_field_follows_its_trajectory_between_ticks)
{
    begin(&Fine_component, &Coarse_component, false);
    tw_client_set_mode(client, TW_INTERPOLATE);
    for (int tick = 0; tick < 60; tick++) {
        tw_set(world, player, Fine, tick * 0.7, tick * 0.7);
        rig_step(game);
        const Fine *sent =
            tw_client_get_component(client, player, tw_client_component_named(client, "Spot"));
        const Coarse *read = tw_client_get(client, player, Coarse);
        cr_assert_float_eq(read->x, sent->x, 1e-4);
        cr_assert_float_eq(read->y, sent->y, 0.5 + 0.7);
    }
    cr_assert_gt(tw_client_get(client, player, Coarse)->y, 30);
}

/* One struct as a list, as an array beside its count, and as an array alone; long or short. */

typedef struct Long {
    uint16_t ids[5];
    int16_t count;
} Long;
typedef struct Short {
    uint8_t count, ids[3];
} Short;
typedef Long LongPair, LongArray;
typedef Short ShortPair, ShortArray;

DESCRIBE(Long, "Row", { TW_FIELD(Long, ids), TW_COUNTED_BY(Long, count) });
DESCRIBE(LongPair, "Row", { TW_FIELD(Long, ids) }, { TW_FIELD(Long, count) });
DESCRIBE(LongArray, "Row", { TW_FIELD(Long, ids) });
DESCRIBE(Short, "Row", { TW_FIELD(Short, ids), TW_COUNTED_BY(Short, count) });
DESCRIBE(ShortPair, "Row", { TW_FIELD(Short, count) }, { TW_FIELD(Short, ids) });
DESCRIBE(ShortArray, "Row", { TW_FIELD(Short, ids) });

static const tw_component *const SHAPES[][2] = {
    { &Long_component, &Short_component },      { &Long_component, &ShortPair_component },
    { &Long_component, &ShortArray_component }, { &LongPair_component, &Short_component },
    { &LongArray_component, &Short_component },
};

/* With `long_is_own` the client sends a long one, and otherwise it receives one. */
static void pass_long_to_short(bool long_is_own)
{
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        begin(SHAPES[i][long_is_own], SHAPES[i][!long_is_own], long_is_own);
        const void *(*pass)(const void *) = long_is_own ? send_up : receive;
        bool counts = SHAPES[i][1] != &ShortArray_component;
        cr_assert_arr_eq(pass(&(Long){ { 7, 8 }, 2 }), (&(Short){ 2 * counts, { 7, 8 } }),
                         sizeof(Short), "%zu", i);
        cr_assert_eq(status->misfits, 0, "%zu: %s", i, status->misfit);
        cr_assert_arr_eq(pass(&(Long){ { 7, 8, 9, 10 }, 4 }), (&(Short){ 3 * counts, { 7, 8, 9 } }),
                         sizeof(Short), "%zu", i);
        cr_assert_gt(status->misfits, 0, "%zu", i);
    }
}

Test(late_client, lists_and_arrays_that_are_too_long_keep_their_first_elements)
{
    pass_long_to_short(false);
    pass_long_to_short(true);
}

Test(late_client, short_lists_and_arrays_fit_longer_ones)
{
    for (size_t i = 0; i < 2 * COUNT_OF(SHAPES); i++) {
        const tw_component *const *shapes = SHAPES[i / 2];
        bool short_is_own = i % 2;
        begin(shapes[!short_is_own], shapes[short_is_own], short_is_own);
        const void *got = (short_is_own ? send_up : receive)(&(Short){ 2, { 7, 8 } });
        Long expected = { { 7, 8 }, shapes[0] == &LongArray_component ? 0 : 2 };
        cr_assert_arr_eq(got, &expected, sizeof expected, "%zu", i);
        cr_assert_eq(status->misfits, 0, "%zu: %s", i, status->misfit);
    }
}

Test(late_client, a_field_of_another_kind_still_fails_the_join)
{
    typedef struct Wrong {
        char life[4];
    } Wrong;
    DESCRIBE(Wrong, "Hero", { TW_FIELD(Wrong, life) });
    game_open(&New_component, false);
    tw_client *refused = rig_mirror(game_connect(&Wrong_component, (rig_client_options){ 0 }));
    cr_assert_eq(tw_client_get_status(refused)->cause, TW_CAUSE_INCOMPATIBLE);
    assert_contains(tw_client_error(refused), "Hero.life is string here and u32 on the server");
}
