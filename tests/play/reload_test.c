/* A new session takes over the world and the clients of an old one. */
#include "tests/play/latency_game.h"

#include "server/session/session.h"

TestSuite(reload, .fini = server_close);

static test_player *ann;
static tw_entity rock;

static void play(void)
{
    server_open((tw_session_options){ 0 });
    rock = tw_spawn(server.world, TW_WITH(Position, 3, 4));
    ann = join_player((rig_client_options){ .link = BAD_LINK, .id = "ann", .client.verify = true },
                      TW_INTERPOLATE | TW_PREDICT);
    run_seconds(2);
    memset(ann->changes, 0, sizeof ann->changes);
}

static bool reload(tw_game game, error *problem)
{
    bool done = rig_reload(server.rig, &(rig_options){ .game = game }, carry_over, problem);
    server.world = rig_world(server.rig);
    return done;
}

Test(reload, with_the_same_schema_clients_notice_nothing_and_lose_no_event)
{
    play();
    ann->stick.x = 1;
    error problem;
    for (uint32_t i = 0; i < 300; i++) {
        cr_assert(tw_send_all(server.world, Note, .number = i) &&
                  tw_client_send(ann->client, Note, .number = i));
        rig_step(server.rig);
        if (i % 50 < 2)
            cr_assert(reload(latency_game, &problem), "%s", problem.text);
    }
    run_seconds(3);
    cr_assert_str_eq(server.calls, "J");
    cr_assert(status_of(ann)->welcomes == 13 && status_of(ann)->schemas == 1);
    cr_assert(ann->changes[TW_SPAWNED] == 0 && ann->changes[TW_LEFT_VIEW] == 0);
    cr_assert(ann->notes.count == 300 && server.notes.count == 300);
    cr_assert(status_of(ann)->verified && !status_of(ann)->mismatches);
    cr_assert_gt(tw_get(server.world, ann->player, Position)->x, 12 * PLAYER_SPEED);
}

Test(reload, events_sent_since_the_last_tick_are_carried_over)
{
    play();
    error problem;
    cr_assert(tw_send_all(server.world, Note, .number = 1));
    cr_assert(reload(latency_game, &problem), "%s", problem.text);
    run_seconds(2);
    cr_assert_eq(ann->notes.count, 1);
}

static const tw_component Extra_component = { TW_TAG(Extra), .sync = TW_SYNC_ALL };

Test(reload, with_another_schema_clients_bind_again)
{
    play();
    tw_game changed = latency_game;
    changed.components = (const tw_component *const[]){ &Extra_component,
                                                        &Look_component,
                                                        &Position_component,
                                                        &Drift_component,
                                                        &Stick_component,
                                                        &Target_component,
                                                        NULL };
    error problem;
    cr_assert(reload(changed, &problem), "%s", problem.text);
    tw_add(server.world, rock, Extra);
    tw_send_all(server.world, Note, .number = 5);
    ann->stick.x = 1;
    run_seconds(3);

    cr_assert(status_of(ann)->schemas == 2 && status_of(ann)->player == ann->player);
    cr_assert(ann->changes[TW_SPAWNED] == 2 && ann->changes[TW_LEFT_VIEW] == 2);
    cr_assert(tw_client_get_component(ann->client, rock,
                                      tw_client_component_named(ann->client, "Extra")));
    cr_assert_float_eq(tw_client_get(ann->client, rock, Position)->y, 4, 0.01);
    cr_assert(ann->notes.count == 1 &&
              tw_get(server.world, ann->player, Position)->x > PLAYER_SPEED);
}

Test(reload, a_client_is_told_which_of_its_structs_was_removed)
{
    play();
    tw_game changed = latency_game;
    changed.components = (const tw_component *const[]){ &Position_component, &Drift_component,
                                                        &Stick_component, &Target_component, NULL };
    error problem;
    cr_assert(reload(changed, &problem), "%s", problem.text);
    run_seconds(2);
    cr_assert_str_eq(tw_client_error(ann->client),
                     "the server has no synced component, input or event Look");
    cr_assert_eq(status_of(ann)->cause, TW_CAUSE_INCOMPATIBLE);
}

static void rebuild(tw_world *world)
{
    tw_set(world, rock, Drift, .x = tw_get(world, rock, Position)->x);
}

static void require_rock(tw_world *world)
{
    if (!tw_alive(world, rock))
        tw_fail(world, "the rock is gone");
}

static void never_start(tw_world *world)
{
    tw_fail(world, "a restored world was started again");
}

Test(reload, the_game_rebuilds_what_was_not_saved_and_does_not_start_again)
{
    play();
    tw_game changed = latency_game;
    changed.start = never_start;
    changed.restore = rebuild;
    error problem;
    cr_assert(reload(changed, &problem), "%s", problem.text);
    cr_assert_eq(tw_get(server.world, rock, Drift)->x, 3);

    tw_despawn(server.world, rock);
    changed.restore = require_rock;
    cr_assert_not(reload(changed, &problem));
    cr_assert_str_eq(problem.text, "the rock is gone");
}

static tw_entity bob;

static void send_and_despawn_bob(tw_world *world)
{
    if (!tw_player_connection(world, ann->player))
        tw_fail(world, "one who is not away has no connection");
    tw_send_all(world, Note, .number = 2);
    tw_despawn(world, bob);
}

static void kick_ann(tw_world *world)
{
    tw_kick(world, ann->player, NULL);
}

Test(reload, what_restore_does_to_players_takes_effect_or_is_refused)
{
    play();
    bob = join_player((rig_client_options){ 0 }, 0)->player;
    tw_set(server.world, rock, tw_owner, bob);
    tw_send_all(server.world, Note, .number = 1);
    tw_game changed = latency_game;
    changed.restore = kick_ann;
    error problem;
    cr_assert_not(reload(changed, &problem));
    cr_assert(strstr(problem.text, "tw_kick cannot be called"));

    changed.restore = send_and_despawn_bob;
    cr_assert(reload(changed, &problem), "%s", problem.text);
    run_seconds(3);
    cr_assert_not(tw_alive(server.world, rock));
    cr_assert(ann->notes.count == 2 && ann->notes.items[0].number == 1);
}

static bool restore_world(void *context, tw_world *world, error *problem)
{
    (void)context;
    return carry_over(server.world, world, problem);
}

Test(reload, a_restart_does_not_keep_a_guest_who_cannot_return)
{
    server_open((tw_session_options){ 0 });
    test_player *anonymous = join_player((rig_client_options){ .id = JOIN_ONCE_PREFIX "1" }, 0);
    tw_add(server.world, anonymous->player, tw_keep);
    rig_lose(anonymous->connection);
    run_seconds(1);
    tw_game game = latency_game;
    game.description_size = sizeof game;
    game.name = "latency";
    session *again =
        session_create(&(session_config){ .game = &game, .restore = restore_world }, &(error){ 0 });
    cr_assert_eq(session_statistics(again).away, 1, "only a player who has a slot ever expires");
    session_destroy(again);
}

Test(reload, a_player_whose_input_was_not_saved_gets_it_back)
{
    play();
    tw_remove(server.world, ann->player, Stick);
    error problem;
    cr_assert(reload(latency_game, &problem), "%s", problem.text);
    ann->stick.x = 1;
    run_seconds(3);
    cr_assert_gt(tw_get(server.world, ann->player, Position)->x, PLAYER_SPEED);
}

static void spawn_too_soon(tw_world *world)
{
    tw_entity_spawn(world, NULL);
}

Test(reload, a_failed_reload_leaves_the_old_session_unchanged)
{
    play();
    tw_game broken = latency_game;
    broken.setup = spawn_too_soon;
    error problem;
    cr_assert_not(reload(broken, &problem));
    cr_assert(strstr(problem.text, "cannot spawn"), "%s", problem.text);
    run_seconds(1);
    cr_assert(rig_state(ann->connection) == TW_CONNECTED && status_of(ann)->welcomes == 1);
}
