/* What a game may and may not do with the world that a session lends it. */
#include "tests/play/yard.h"

#include "server/session/session.h"

TestSuite(game, .fini = yard_close);

Test(game, it_can_neither_step_nor_destroy_the_world)
{
    yard_open((tw_session_options){ 0 });
    cr_assert_not(tw_world_step(yard.world));
    tw_world_destroy(yard.world);
    cr_assert_eq(tw_world_tick(yard.world), 0);
    cr_assert_str_eq(rig_log(yard.host), "cannot step a world that a session hosts\n"
                                         "cannot destroy a world that a session hosts\n");
}

static session *create(tw_game game, error *problem)
{
    game.description_size = sizeof game;
    game.name = "trial";
    return session_create(&(session_config){ .game = &game }, problem);
}

static void configure_twice(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .tick_rate = 60, .max_players = 3 });
    tw_session_configure(world, &(tw_session_options){ .max_players = 4, .run_while_empty = 1 });
}

Test(game, options_add_up)
{
    session *made = create((tw_game){ .setup = configure_twice }, &(error){ 0 });
    session_stats stats = session_statistics(made);
    cr_assert(stats.tick_rate == 60 && stats.max_players == 4 && stats.kept);
    session_destroy(made);
}

static uint32_t stops;

static void count_stop(tw_world *world)
{
    stops += tw_world_tick(world) == 0;
}

static void fail(tw_world *world)
{
    tw_fail(world, "no");
}

Test(game, it_is_told_to_stop_once_for_each_world_that_it_has_set_up)
{
    error problem;
    session_destroy(create((tw_game){ .stop = count_stop }, &problem));
    cr_assert_eq(stops, 1);
    cr_assert_null(create((tw_game){ .start = fail, .stop = count_stop }, &problem));
    cr_assert_eq(stops, 2);
    cr_assert_null(
        create((tw_game){ .position = &Position_component, .stop = count_stop }, &problem));
    cr_assert_eq(stops, 2);
}

Test(game, a_radius_is_not_taken_for_a_height)
{
    typedef struct Disc {
        float x, y, radius;
    } Disc;
    const tw_field fields[] = { { TW_FIELD(Disc, x) },
                                { TW_FIELD(Disc, y) },
                                { TW_FIELD(Disc, radius) } };
    const tw_component disc = { TW_COMPONENT(Disc, fields) };
    error problem;
    cr_assert_null(
        create((tw_game){ .components = TW_COMPONENTS(&disc), .position = &disc }, &problem));
    cr_assert(strstr(problem.text, "is radius a coordinate?"), "%s", problem.text);
}

Test(game, a_search_with_an_end_needs_a_shape)
{
    yard_open((tw_session_options){ 0 });
    tw_entity thing = tw_spawn(yard.world, TW_WITH_TAG(Position), TW_WITH_TAG(Target));
    yard_run(1);
    cr_assert_eq(tw_spatial_search(yard.world, NULL, 0, .to = { 5, 0 }, .radius = 1), 0);
    cr_assert(strstr(tw_world_error(yard.world), ".to needs a .shape"));
    cr_assert_eq(tw_rewind_search(yard.world, thing, NULL, 0, .to = { 5, 0 }, .radius = 1), 0);
    cr_assert(strstr(tw_world_error(yard.world), ".to needs a .shape"));
}
