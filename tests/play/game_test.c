/* What a game may and may not do with the world that its session owns. */
#include "tests/play/latency_game.h"

#include "server/session/session.h"

TestSuite(game, .fini = server_close);

Test(game, a_game_can_neither_step_nor_destroy_the_world)
{
    server_open((tw_session_options){ 0 });
    cr_assert_not(tw_world_step(server.world));
    tw_world_destroy(server.world);
    cr_assert_eq(tw_world_tick(server.world), 0);
    cr_assert_str_eq(rig_log(server.rig), "cannot step a world that a session hosts\n"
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

Test(game, later_options_merge_with_earlier_ones)
{
    session *created = create((tw_game){ .setup = configure_twice }, &(error){ 0 });
    session_stats stats = session_statistics(created);
    cr_assert(stats.tick_rate == 60 && stats.max_players == 4 && stats.kept);
    session_destroy(created);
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

Test(game, stop_is_called_once_for_each_world_that_was_set_up)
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

Test(game, a_radius_is_not_mistaken_for_a_third_coordinate)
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
    server_open((tw_session_options){ 0 });
    tw_entity target = tw_spawn(server.world, TW_WITH_TAG(Position), TW_WITH_TAG(Target));
    run_seconds(1);
    cr_assert_eq(tw_spatial_search(server.world, NULL, 0, .to = { 5, 0 }, .radius = 1), 0);
    cr_assert(strstr(tw_world_error(server.world), ".to needs a .shape"));
    cr_assert_eq(tw_rewind_search(server.world, target, NULL, 0, .to = { 5, 0 }, .radius = 1), 0);
    cr_assert(strstr(tw_world_error(server.world), ".to needs a .shape"));
}
