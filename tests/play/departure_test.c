/* The game's `depart` sees each login end once, with its cause; and `back` can tell a resume. */
#include "tests/play/latency_game.h"

#include "common/base/random.h"
#include "server/session/session.h"

#include <stdio.h>

TestSuite(departure, .fini = server_close);

static test_player *ann;
static char calls[1024]; /* since the last expect_calls */
static void (*in_depart)(tw_world *world, tw_entity player);

static void record(const char *first, const char *second)
{
    size_t length = strlen(calls);
    snprintf(calls + length, sizeof calls - length, "%s %s;", first, second);
}

static void expect_calls(const char *expected)
{
    cr_assert_str_eq(calls, expected);
    *calls = '\0';
}

static void depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    static const char *const causes[] = { "quit",  "kicked", "timed_out", "replaced", "despawned",
                                          "ended", "failed", "shutdown",  "offline" };
    cr_assert(tw_has(world, player, Position) && tw_has(world, player, Stick));
    const tw_player *who = tw_get(world, player, tw_player);
    record(*who->data ? who->data : who->id, causes[cause]);
    if (in_depart)
        in_depart(world, player);
}

static void back(tw_world *world, tw_entity player)
{
    (void)player;
    record("back", tw_login_get(world)->resumed ? "resumed" : "anew");
}

static tw_game recording_game(void)
{
    tw_game game = latency_game;
    game.depart = depart;
    game.back = back;
    return game;
}

static rig_options options_for(tw_game game)
{
    return (rig_options){ .game = game, .session.grace_seconds = 1, .seed = 1 };
}

static void open_game(tw_game game)
{
    error problem;
    rig_options options = options_for(game);
    server.rig = rig_create(&options, &problem);
    cr_assert(server.rig, "%s", problem.text);
    server.world = rig_world(server.rig);
}

static test_player *log_in(const char *id)
{
    return join_player((rig_client_options){ .id = id, .frame_rate = TICK_RATE }, 0);
}

static void play(tw_game game)
{
    open_game(game);
    ann = log_in("ann");
    run_seconds(0.2);
}

static bool reload(tw_game game)
{
    rig_options options = options_for(game);
    bool done = rig_reload(server.rig, &options, carry_over, &(error){ 0 });
    server.world = rig_world(server.rig);
    return done;
}

static void destroy_session(void)
{
    rig_destroy(server.rig);
    server.rig = NULL;
}

static tw_entity keep_offline(const char *id)
{
    test_player *kept = log_in(id);
    tw_add(server.world, kept->player, tw_keep);
    rig_leave(kept->connection);
    run_seconds(0.2);
    return kept->player;
}

Test(departure, each_way_to_lose_a_login_has_its_cause)
{
    play(recording_game());
    rig_leave(ann->connection);
    tw_kick(server.world, log_in("bob")->player, NULL);
    tw_despawn(server.world, log_in("cy")->player);
    tw_remove(server.world, log_in("di")->player, tw_player);
    rig_lose(log_in("ed")->connection);
    run_seconds(0.5);
    expect_calls("ann quit;bob kicked;cy despawned;di despawned;");
    log_in("flo");
    run_seconds(1);
    destroy_session();
    expect_calls("ed timed_out;flo shutdown;");
}

Test(departure, a_client_that_resumes_has_not_departed_and_one_that_logs_in_again_has)
{
    open_game(recording_game());
    ann = join_player((rig_client_options){ .id = "ann", .data = "1" }, 0);
    rig_lose(ann->connection);
    rig_resume(ann->connection);
    run_seconds(0.5);
    expect_calls("back resumed;");

    rig_lose(join_player((rig_client_options){ .id = "ann", .data = "2" }, 0)->connection);
    expect_calls("1 replaced;back anew;");
    join_player((rig_client_options){ .id = "ann", .data = "3" }, 0);
    expect_calls("2 replaced;back anew;");
    server.refusal = "no";
    log_in("ann");
    expect_calls("");
}

Test(departure, a_kept_player_departs_as_its_login_ends_and_as_it_leaves_the_world)
{
    play(recording_game());
    tw_entity bob = keep_offline("bob"), cy = keep_offline("cy");
    keep_offline("di");
    run_seconds(2);
    expect_calls("bob quit;cy quit;di quit;");
    tw_despawn(server.world, bob);
    tw_remove(server.world, cy, tw_keep);
    run_seconds(0.2);
    expect_calls("bob offline;cy offline;");
    keep_offline("di");
    destroy_session();
    expect_calls("back anew;di quit;ann shutdown;");
}

Test(departure, everyone_departs_from_a_session_that_ends)
{
    play(recording_game());
    keep_offline("bob");
    rig_lose(log_in("cy")->connection);
    tw_session_end(server.world, NULL);
    run_seconds(0.2);
    expect_calls("bob quit;bob offline;ann ended;cy ended;");
    cr_assert_eq(tw_session_stop_reason(server.world), TW_STOP_ENDED);
    destroy_session();
    expect_calls("");
}

Test(departure, a_session_that_has_failed_says_so_whatever_its_host_does_next)
{
    play(recording_game());
    session_break(server.world, "a mistake");
    session_set_stop_reason(rig_session(server.rig), TW_STOP_ENDED);
    destroy_session();
    expect_calls("ann failed;");
}

static void despawn(tw_world *world, tw_entity player)
{
    tw_despawn(world, player);
}

static void record_and_despawn(tw_world *world, tw_entity player)
{
    record("leave", "first");
    tw_despawn(world, player);
}

Test(departure, it_follows_leave_and_keeps_its_cause_if_that_despawns_the_player)
{
    tw_game game = recording_game();
    game.leave = record_and_despawn;
    play(game);
    rig_lose(ann->connection);
    run_seconds(1.5);
    expect_calls("leave first;ann timed_out;");
}

Test(departure, a_new_login_gets_a_new_player_if_depart_despawns_the_old)
{
    play(recording_game());
    in_depart = despawn;
    test_player *again = log_in("ann");
    run_seconds(0.2);
    cr_assert(rig_state(again->connection) == TW_CONNECTED && again->player != ann->player);
    expect_calls("ann replaced;");
}

static void despawn_ann(tw_world *world)
{
    tw_despawn(world, ann->player);
}

static void despawn_ann_and_fail(tw_world *world)
{
    despawn_ann(world);
    tw_fail(world, "a mistake");
}

static void record_stop(tw_world *world)
{
    enum tw_stop_reason reason = tw_session_stop_reason(world);
    record("stop", reason == TW_STOP_RELOAD ? "reload" : reason == TW_STOP_DRY_RUN ? "trial" : "?");
}

Test(departure, only_a_player_that_restore_despawns_departs_in_a_reload)
{
    tw_game game = recording_game();
    game.stop = record_stop;
    play(game);
    log_in("bob");
    cr_assert(reload(game));
    expect_calls("stop reload;");
    game.restore = despawn_ann_and_fail;
    cr_assert_not(reload(game));
    expect_calls("stop trial;");
    game.restore = despawn_ann;
    cr_assert(reload(game));
    run_seconds(1);
    expect_calls("ann despawned;stop reload;");
}

static bool restore_world(void *context, tw_world *world, error *problem)
{
    (void)context;
    return carry_over(server.world, world, problem);
}

/* Runs a copy of the world, without its clients, until any grace time is over. */
static void run_copy(bool dry_run, void (*act)(tw_world *world))
{
    tw_game game = recording_game();
    error problem;
    session *copy = session_create(
        &(session_config){ .game = &game, .restore = restore_world, .dry_run = dry_run }, &problem);
    cr_assert(copy, "%s", problem.text);
    cr_assert_eq(tw_session_is_dry_run(session_world(copy)), dry_run);
    if (act)
        act(session_world(copy));
    message_batch outbox = { 0 };
    for (int i = 0; i < 31 * TICK_RATE; i++)
        cr_assert(session_tick(copy, 0, &(message_batch){ 0 }, &outbox, &problem));
    session_destroy(copy);
    message_batch_free(&outbox);
}

static void despawn_ann_and_end(tw_world *world)
{
    despawn_ann(world);
    tw_session_end(world, NULL);
}

Test(departure, nobody_departs_from_a_dry_run_and_a_restored_player_has_no_login)
{
    play(recording_game());
    keep_offline("bob");
    expect_calls("bob quit;");
    run_copy(true, despawn_ann_and_end);
    expect_calls("");
    run_copy(false, NULL);
    expect_calls("ann offline;");
}

/* A model: each id is logged in or not, whatever the clients and the game do. */

enum { IDS = 4 };
static bool logged_in[IDS];
static uint32_t causes_seen;
static uint64_t random_state;
static tw_entity latest[IDS];

static bool *login_of(tw_world *world, tw_entity player)
{
    return &logged_in[tw_get(world, player, tw_player)->id[0] - '0'];
}

static void meddle(tw_world *world)
{
    tw_entity victim = latest[random_below(&random_state, IDS)];
    uint32_t choice = tw_alive(world, victim) ? random_below(&random_state, 12) : UINT32_MAX;
    if (choice == 0)
        tw_despawn(world, victim);
    else if (choice == 1)
        tw_kick(world, victim, NULL);
    else if (choice == 2)
        tw_add(world, victim, tw_keep);
    else if (choice == 3)
        tw_remove(world, victim, tw_keep);
}

static void model_arrive(tw_world *world, tw_entity player)
{
    bool *login = login_of(world, player);
    cr_assert_eq(*login, tw_login_get(world)->resumed);
    *login = true;
    latest[login - logged_in] = player;
    meddle(world);
}

static void model_meddle(tw_world *world, tw_entity player)
{
    (void)player;
    meddle(world);
}

static void model_depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    cr_assert_eq(*login_of(world, player), cause != TW_DEPART_OFFLINE, "cause %d", cause);
    *login_of(world, player) = false;
    causes_seen |= 1U << cause;
    meddle(world);
}

static void meddle_in_system(void)
{
    if (random_below(&random_state, 8) == 0)
        meddle(server.world);
}

static void act_at_random(rig_client **client, const char *id)
{
    uint32_t choice = random_below(&random_state, 8);
    bool is_connected = *client && rig_state(*client) == TW_CONNECTED;
    if (choice < 2)
        *client = rig_join(server.rig, &(rig_client_options){ .id = id });
    else if (choice == 2 && is_connected)
        rig_leave(*client);
    else if (choice < 5 && is_connected)
        rig_lose(*client);
    else if (*client && rig_state(*client) == TW_RESUMING)
        rig_resume(*client);
}

Test(departure, each_login_departs_once_in_random_play)
{
    tw_game game = latency_game;
    game.join = game.back = model_arrive;
    game.away = game.leave = model_meddle;
    game.depart = model_depart;
    server.each_tick = meddle_in_system;
    for (uint64_t seed = 1; seed <= 30; seed++) {
        random_state = seed;
        memset(latest, 0, sizeof latest);
        open_game(game);
        rig_client *clients[IDS] = { 0 };
        for (int step = 0; step < 200; step++) {
            uint32_t id = random_below(&random_state, IDS);
            act_at_random(&clients[id], (char[]){ (char)('0' + id), '\0' });
            rig_run(server.rig, random_below(&random_state, 6));
            cr_assert(step % 50 || reload(game));
        }
        if (seed % 2)
            session_set_stop_reason(rig_session(server.rig), TW_STOP_ENDED);
        destroy_session();
        cr_assert_null(memchr(logged_in, true, IDS), "seed %d", (int)seed);
    }
    cr_assert_eq(causes_seen, ((2U << TW_DEPART_OFFLINE) - 1) & ~(1U << TW_DEPART_FAILED));
}
