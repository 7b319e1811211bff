/* The game's `migrate` converts the values of a world that an earlier version saved. */
#include "server/ecs/host.h"
#include "server/saves/retained.h"
#include "server/saves/save.h"
#include "server/session/session.h"
#include "tests/support/await.h"

/* Version 0. */

typedef struct OldPurse {
    uint32_t gold, silver;
    char rank[8];
} OldPurse;

static const tw_field old_fields[] = {
    { TW_FIELD(OldPurse, gold) },
    { TW_FIELD(OldPurse, silver) },
    { TW_FIELD(OldPurse, rank) },
};
static const tw_component OldPurse_component = { TW_DESCRIBE_("Purse", old_fields, 3,
                                                              sizeof(OldPurse), 4) };
static const tw_component Rich_component = { TW_TAG(Rich) };

static tw_entity ann, bob;

static void start(tw_world *world)
{
    ann = tw_spawn(world, TW_WITH(OldPurse, 2, 30, "12"), TW_WITH_TAG(Rich));
    bob = tw_spawn(world, TW_WITH(OldPurse, .silver = 5));
}

/* Later versions: two fields are joined, a string is a number, and a tag is a field. */

typedef struct Purse {
    uint32_t coins, rank;
    bool rich;
} Purse;

static const tw_field fields[] = {
    { TW_FIELD(Purse, coins) },
    { TW_FIELD(Purse, rank) },
    { TW_FIELD(Purse, rich) },
};
static const tw_component Purse_component = { TW_COMPONENT(Purse, fields) };

static session *current;
static location_stack location;
static error problem;
static char calls[64];

static void convert(tw_world *world, uint64_t saved_version)
{
    snprintf(calls + strlen(calls), sizeof calls - strlen(calls), "M%d", (int)saved_version);
    cr_assert_str_eq(location_describe(&location, ECS_ANY_JOB).text, "in the callback migrate");
    tw_entity holders[2];
    cr_assert_eq(tw_saved_entities(world, "Purse", NULL, 0), 2);
    cr_assert_eq(tw_saved_entities(world, "Purse", holders, 2), 2);
    for (size_t i = 0; saved_version == 0 && i < COUNT_OF(holders); i++) {
        tw_value gold, silver, rank, rich;
        cr_assert(tw_saved_take(world, holders[i], "Purse.gold", &gold) &&
                  tw_saved_take(world, holders[i], "Purse.silver", &silver) &&
                  tw_saved_take(world, holders[i], "Purse.rank", &rank));
        cr_assert_not(tw_saved_take(world, holders[i], "Purse.copper", &rich));
        tw_set(world, holders[i], Purse, (uint32_t)(100 * gold.as.natural + silver.as.natural),
               (uint32_t)strtoul(rank.as.text, NULL, 10),
               tw_saved_take(world, holders[i], "Rich", &rich));
    }
}

static void setup(tw_world *world)
{
    (void)world;
    snprintf(calls + strlen(calls), sizeof calls - strlen(calls), "S");
}

static void stop(tw_world *world)
{
    (void)world;
    snprintf(calls + strlen(calls), sizeof calls - strlen(calls), "X");
}

static void begin(void)
{
    static const tw_component *const components[] = { &OldPurse_component, &Rich_component, NULL };
    const tw_game game = { sizeof game, .name = "bank", .components = components, .start = start };
    current = session_create(&(session_config){ .game = &game }, &problem);
    cr_assert(current, "%s", problem.text);
}

static void finish(void)
{
    session_destroy(current);
}

TestSuite(migrate, .init = begin, .fini = finish);

static bool restore(void *saved, tw_world *world, error *refusal)
{
    return save_restore_with(saved, world, session_migrate, (save_listener){ 0 }, refusal);
}

static bool reload(uint64_t version, void (*migrate)(tw_world *, uint64_t))
{
    static const tw_component *const components[] = { &Purse_component, NULL };
    const tw_game game = { sizeof game,       .name = "bank", .components = components,
                           .setup = setup,    .stop = stop,   .version = version,
                           .migrate = migrate };
    save_label label = { "bank", .game_version = session_game(current)->version };
    save_bytes bytes = { 0 };
    save saved;
    cr_assert(save_capture(session_world(current), &label, &bytes, &problem));
    save_finish(&bytes);
    cr_assert_eq(save_open(&saved, &bytes, &problem), SAVE_VALID);
    session *successor = session_create(&(session_config){ .game = &game,
                                                           .restore = restore,
                                                           .restore_context = &saved,
                                                           .predecessor = current,
                                                           .location = &location },
                                        &problem);
    save_close(&saved);
    if (successor) {
        session_destroy(current);
        current = successor;
    }
    return successor;
}

Test(migrate, values_that_it_takes_are_converted_and_not_retained)
{
    cr_assert(reload(1, convert), "%s", problem.text);
    tw_world *world = session_world(current);
    const Purse *anns = tw_get(world, ann, Purse), *bobs = tw_get(world, bob, Purse);
    cr_assert(anns->coins == 230 && anns->rank == 12 && anns->rich);
    cr_assert(bobs->coins == 5 && !bobs->rank && !bobs->rich);
    cr_assert(retained_is_empty(world));
}

Test(migrate, it_runs_before_setup_and_once_for_each_rise_of_the_version)
{
    cr_assert(reload(1, convert) && reload(1, convert) && reload(4, convert), "%s", problem.text);
    cr_assert_str_eq(calls, "M0SSXM1SX");
    cr_assert_eq(tw_get(session_world(current), ann, Purse)->coins, 230);
}

static void take_rank(tw_world *world, uint64_t saved_version)
{
    (void)saved_version;
    tw_saved_take(world, ann, "Purse.rank", &(tw_value){ 0 });
}

static void take_silver(tw_world *world, uint64_t saved_version)
{
    (void)saved_version;
    tw_value silver;
    if (tw_saved_take(world, bob, "Purse.silver", &silver))
        tw_set(world, bob, Purse, .coins = (uint32_t)silver.as.natural);
}

Test(migrate, it_can_take_what_an_earlier_one_left_retained)
{
    cr_assert(reload(1, take_rank), "%s", problem.text);
    cr_assert_not(retained_is_empty(session_world(current)));
    cr_assert(reload(2, take_silver), "%s", problem.text);
    cr_assert_eq(tw_get(session_world(current), bob, Purse)->coins, 5);
}

static void take_nothing(tw_world *world, uint64_t saved_version)
{
    (void)world;
    (void)saved_version;
}

Test(migrate, a_value_that_does_not_fit_and_is_not_taken_refuses_the_world)
{
    cr_assert_not(reload(1, take_nothing));
    assert_contains(problem.text, "Purse.rank was saved as string and is now u32");
}

static void misuse(tw_world *world, uint64_t saved_version)
{
    (void)saved_version;
    tw_saved_take(world, ann, NULL, NULL);
}

Test(migrate, an_error_refuses_the_world_without_setup_or_stop)
{
    cr_assert_not(reload(1, misuse));
    assert_contains(problem.text, "migrate failed: tw_saved_take needs a path");
    cr_assert_str_empty(calls);
}

Test(migrate, an_older_game_or_a_newer_one_without_it_is_refused)
{
    cr_assert_not(reload(2, NULL));
    assert_contains(problem.text, "version 0, and this is version 2, which has no migrate");
    cr_assert(reload(2, convert));
    cr_assert_not(reload(1, convert));
    assert_contains(problem.text, "version 2, and this is version 1, which is older");
}

Test(migrate, saved_values_cannot_be_read_elsewhere)
{
    tw_world *world = session_world(current);
    cr_assert_not(tw_saved_take(world, ann, "Purse.gold", &(tw_value){ 0 }));
    assert_contains(tw_world_error(world), "tw_saved_take can only be called in migrate");
}
