/* A game's structs to and from another program's JSON. */
#include "tests/play/latency_game.h"

#include <float.h>

TestSuite(json, .fini = server_close);

typedef struct Hero {
    char name[8];
    uint64_t account;
    int64_t debt;
    float speed;
    uint8_t level, slots[3];
    Position home;
} Hero;

static const tw_field hero_fields[] = {
    { TW_FIELD(Hero, name) },
    { TW_FIELD(Hero, account) },
    { TW_FIELD(Hero, debt) },
    { TW_FIELD(Hero, speed) },
    { TW_FIELD(Hero, slots) },
    { TW_FIELD(Hero, level), .min = 1, .max = 60 },
    { TW_FIELD_OF(Hero, home, Position) },
};
static const tw_component Hero_component = { TW_COMPONENT(Hero, hero_fields) };

static const char *read_hero(const char *json, Hero *hero)
{
    return tw_json_read(server.world, json, &Hero_component, hero);
}

Test(json, a_struct_comes_back_as_it_was)
{
    server_open((tw_session_options){ 0 });
    const char *text =
        tw_json_write(server.world, &Hero_component,
                      &(Hero){ "a\"\n", UINT64_MAX, -5, 0.1F, 7, { 1, 2, 3 }, { 4, 5 } });
    cr_assert_str_eq(text,
                     "{\"name\":\"a\\\"\\n\",\"account\":\"18446744073709551615\",\"debt\":-5,"
                     "\"speed\":0.1,\"slots\":[1,2,3],\"level\":7,"
                     "\"home\":{\"x\":4.0,\"y\":5.0}}");
    Hero hero = { 0 };
    cr_assert_null(read_hero(text, &hero));
    cr_assert(strcmp(hero.name, "a\"\n") == 0 && hero.account == UINT64_MAX && hero.debt == -5 &&
              hero.speed == 0.1F && hero.slots[2] == 3 && hero.level == 7 && hero.home.y == 5);
}

/* A character is kept as such JSON, and one that cannot be read locks its player out. */
Test(json, whatever_is_written_can_be_read)
{
    static const float speeds[] = { FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, 7.038531e-26F };
    server_open((tw_session_options){ 0 });
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        Hero written = { .speed = speeds[i], .level = 1 }, read = { 0 };
        memset(written.name, 'x', sizeof written.name);
        const char *text = tw_json_write(server.world, &Hero_component, &written);
        cr_assert_null(read_hero(text, &read), "%zu", i);
        cr_assert(read.speed == speeds[i] && strcmp(read.name, "xxxxxxx") == 0, "%zu", i);
    }
}

typedef struct Pose {
    tw_quat turn;
} Pose;

static const tw_field pose_fields[] = { { TW_FIELD(Pose, turn) } };
static const tw_component Pose_component = { TW_COMPONENT(Pose, pose_fields) };

Test(json, a_rotation_that_was_never_set_comes_back_too)
{
    server_open((tw_session_options){ 0 });
    Pose pose = { .turn.w = 1 };
    const char *text = tw_json_write(server.world, &Pose_component, &(Pose){ 0 });
    cr_assert_null(tw_json_read(server.world, text, &Pose_component, &pose));
    cr_assert_eq(pose.turn.w, 0);
}

Test(json, what_the_struct_has_no_place_for_is_skipped)
{
    server_open((tw_session_options){ 0 });
    Hero hero = { "ann", .slots = { 1, 2, 3 } };
    cr_assert_null(read_hero("{\"extra\":[{}],\"name\":null,\"slots\":[9],\"level\":2.0}", &hero));
    cr_assert(hero.name[0] == 'a' && hero.slots[0] == 9 && hero.slots[1] == 2 && hero.level == 2);
}

Test(json, garbage_gives_a_cause_and_changes_nothing)
{
    static const char *const cases[][2] = {
        { "<html>", "not JSON, at byte 1" },
        { NULL, "not JSON" },
        { "[]", "Hero must be an object" },
        { "{\"debt\":1,\"level\":61}", "Hero.level must be from 1 to 60" },
        { "{\"debt\":1,\"name\":\"far too long\"}", "a string of up to 7 bytes" },
        { "{\"debt\":1,\"name\":\"a\\u0000b\"}", "a string of up to 7 bytes" },
        { "{\"debt\":1,\"slots\":[1,2,3,4]}", "Hero.slots must be an array of 3" },
        { "{\"debt\":1.5}", "Hero.debt must be a whole number" },
    };
    server_open((tw_session_options){ 0 });
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Hero hero = { 0 };
        const char *problem = read_hero(cases[i][0], &hero);
        cr_assert(problem && strstr(problem, cases[i][1]) && !hero.debt, "%zu: %s", i, problem);
    }
    cr_assert_null(tw_world_error(server.world));
}
