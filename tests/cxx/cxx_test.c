/* The macros in C++, and descriptions that several source files share. */
#include "tests/cxx/shared.h"
#include "tests/sim/rig.h"

#include <criterion/criterion.h>

extern const tw_game tw_game_description;

static rig *host;
static rig_client *connection;
static uint32_t answers; /* a decimal digit for each */

static void take_answers(void *context, tw_client *client)
{
    (void)context;
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (tw_change_as(change, Count))
            answers = 10 * answers + tw_change_as(change, Count)->n;
}

static void open_game(void)
{
    error problem;
    host = rig_create(&(rig_options){ .game = tw_game_description }, &problem);
    cr_assert(host, "%s", problem.text);
    connection = rig_join(host, &(rig_client_options){ .client.components = TW_COMPONENTS(
                                                           &Position_component, &Count_component),
                                                       .frame = take_answers });
    cr_assert(rig_await_welcome(connection));
    rig_run(host, 10);
}

static void close_game(void)
{
    rig_destroy(host);
}

TestSuite(cxx, .init = open_game, .fini = close_game);

Test(cxx, a_game_and_a_client_in_cxx_share_descriptions_with_c)
{
    tw_world *world = rig_world(host);
    tw_entity ball = tw_pair_target(world, rig_player(connection), &Chases);
    cr_assert_eq(tw_get(world, ball, Count)->n, 1);
    const Position *seen = tw_client_get(rig_mirror(connection), ball, Position);
    cr_assert(tw_client_has(rig_mirror(connection), ball, Position) &&
              !tw_client_has(rig_mirror(connection), 0, Position));
    cr_assert(seen->x == 7 && seen->y == 2);

    cr_assert(ask_from_cxx(rig_mirror(connection), 5));
    rig_run(host, 10);
    cr_assert_eq(answers, 512);
    cr_assert_str_empty(rig_log(host));
}

Test(cxx, a_second_description_is_named_as_the_mistake)
{
    tw_component copy = Position_component;
    cr_assert_null(tw_component_get(rig_world(host), rig_player(connection), &copy));
    cr_assert(strstr(rig_log(host), "Position: it has two descriptions"));
    cr_assert_null(tw_client_get_component(rig_mirror(connection), rig_player(connection), &copy));
    cr_assert(strstr(tw_client_error(rig_mirror(connection)), "needs TW_SHARED"));
}
