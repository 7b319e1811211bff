/* Fails each allocation in turn of a session and two clients that play, resume, save and reload.
 * Whatever stops must report a lack of memory, and whatever continues must be correct. The rig is
 * not used, since it aborts when an allocation fails. */
#include "client_lib/core/client.h"
#include "protocol/wire/wire.h"
#include "server/saves/save.h"
#include "server/session/session.h"
#include "tests/fuzz/fuzz_rig.h"
#include "tests/limits/alloc_failure.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum { CLIENTS = 2, TICK_US = 100000, RESUME_TICK = 9, RELOAD_TICK = 14, TICKS = 22 };

static struct run {
    uint64_t failing_allocation, now_us, verified;
    session *server;
    tw_client *clients[CLIENTS];
    uint32_t connections[CLIENTS];
    message_batch up, down;
    save saved;
    error problem;
} run;

static void expect_out_of_memory(const char *who, const char *reason)
{
    cr_expect(strstr(reason, "memory") || strstr(reason, "no room"),
              "at allocation %" PRIu64 " %s said: %s", run.failing_allocation, who, reason);
}

static bool restore(void *context, tw_world *world, error *problem)
{
    return save_restore(context, world, (save_listener){ 0 }, problem);
}

static session *create(save *source)
{
    session *created = session_create(
        &(session_config){ .game = &tw_game_description,
                           .settings = (const char *const[]){ "poster=1", "rate=10", NULL },
                           .restore = source ? restore : NULL,
                           .restore_context = source,
                           .predecessor = run.server },
        &run.problem);
    if (!created)
        expect_out_of_memory("a new session", run.problem.text);
    return created;
}

/* If any step fails, the old session continues. */
static void reload(void)
{
    save_bytes bytes = { 0 };
    if (!save_capture(session_world(run.server), &(save_label){ .game = "fuzzed" }, &bytes,
                      &run.problem)) {
        expect_out_of_memory("the capture", run.problem.text);
        array_free(&bytes);
        return;
    }
    save_finish(&bytes);
    save_status status = save_open(&run.saved, &bytes, &run.problem);
    /* Any other status would cause a valid file to be set aside as damaged. */
    cr_expect(status == SAVE_VALID || status == SAVE_NO_MEMORY,
              "at allocation %" PRIu64 " the save was judged: %s", run.failing_allocation,
              run.problem.text);
    if (status != SAVE_VALID)
        return;
    session *successor = create(&run.saved);
    save_close(&run.saved);
    if (!successor)
        return;
    session_destroy(run.server);
    run.server = successor;
}

static bool send_join(uint32_t number, bool resuming)
{
    join_request request = { .id = { (char)('a' + number) },
                             .login = number + 1,
                             .resuming = resuming,
                             .verify = true,
                             .max_packet_size = WIRE_MIN_PACKET };
    run.connections[number] = 1 + number + (resuming ? CLIENTS : 0);
    return join_write(&run.up, run.connections[number], 0, &request);
}

static bool poll_client(uint32_t number)
{
    tw_client *client = run.clients[number];
    message payload;
    client_begin_poll(client);
    for (size_t cursor = 0; message_batch_next(&run.down, &cursor, &payload);) {
        payload.time_us = run.now_us;
        if (payload.connection == run.connections[number] && payload.kind >= MESSAGE_CLOSE)
            client_close(client, message_reason(&payload, &(error){ 0 }));
        else if (payload.connection == run.connections[number])
            client_receive(client, &payload);
    }
    message_batch outbox = { 0 };
    client_send(client, run.now_us, &outbox);
    fuzz_rig_play(NULL, client);
    tw_client_column(client, &Npc_component, &(tw_column){ 0 });

    bool queued = true;
    for (size_t cursor = 0; queued && message_batch_next(&outbox, &cursor, &payload);) {
        payload.connection = run.connections[number];
        queued = message_batch_add(&run.up, &payload);
    }
    message_batch_free(&outbox);
    return queued;
}

static bool step(uint32_t tick)
{
    message_batch_clear(&run.down);
    if (!session_tick(run.server, run.now_us, &run.up, &run.down, &run.problem)) {
        expect_out_of_memory("the session", run.problem.text);
        return false;
    }
    message_batch_clear(&run.up);
    run.now_us += TICK_US;
    if (tick == RELOAD_TICK)
        reload();
    if (!poll_client(0) || !poll_client(1))
        return false;
    if (tick != RESUME_TICK || client_state(run.clients[0]) != TW_CONNECTED)
        return true;
    client_set_resuming(run.clients[0]);
    return send_join(0, true);
}

/* False if the session or the test itself ran out of memory. */
static bool play(void)
{
    run.server = create(NULL);
    for (uint32_t i = 0; i < CLIENTS; i++) {
        rig_client_options options = fuzz_rig_player("");
        run.clients[i] = client_create(&options.client, NULL);
        if (!run.server || !run.clients[i] || !send_join(i, false))
            return false;
        tw_client_set_mode(run.clients[i], i ? TW_INTERPOLATE | TW_PREDICT : 0);
    }
    for (uint32_t tick = 1; tick <= TICKS; tick++)
        if (!step(tick))
            return false;
    return true;
}

/* Returns how many clients are still playing. */
static uint32_t check_and_free(bool finished)
{
    uint32_t playing = 0;
    for (uint32_t i = 0; i < CLIENTS && run.clients[i]; i++) {
        const tw_client_status *status = tw_client_get_status(run.clients[i]);
        cr_expect_leq(status->mismatches, 1, "at allocation %" PRIu64, run.failing_allocation);
        if (status->mismatches)
            expect_out_of_memory("verifying", status->mismatch);
        if (client_state(run.clients[i]) == TW_CLOSED)
            expect_out_of_memory("a client", tw_client_error(run.clients[i]));
        else if (finished)
            cr_expect(status->tick == TICKS,
                      "at allocation %" PRIu64 " a client stalled at %" PRIu64,
                      run.failing_allocation, status->tick);
        run.verified += status->verified;
        playing += finished && client_state(run.clients[i]) == TW_CONNECTED;
        client_free(run.clients[i]);
    }
    session_destroy(run.server);
    message_batch_free(&run.up);
    message_batch_free(&run.down);
    return playing;
}

Test(alloc_failure, any_failed_allocation_ends_at_most_one_session_or_client_and_says_why)
{
    uint32_t outcomes[CLIENTS + 1] = { 0 };
    for (uint64_t failing_allocation = 1;; failing_allocation++) {
        run = (struct run){ .failing_allocation = failing_allocation };
        alloc_failure_begin(failing_allocation);
        bool finished = play();
        bool failed = alloc_failure_end();
        uint32_t playing = check_and_free(finished);
        outcomes[playing]++;
        if (!failed) {
            cr_assert(playing == CLIENTS && run.verified);
            break;
        }
    }
    cr_log_info("with 0, 1 and 2 clients left: %u, %u, %u", outcomes[0], outcomes[1], outcomes[2]);
    cr_assert(outcomes[0] > 100 && outcomes[1] > 100);
}

/* On success the world is replaced. */
static bool move_world(tw_world **world, const tw_component *const *components,
                       const tw_relation *const *relations)
{
    save_bytes bytes = { 0 };
    bool moved = save_capture(*world, &(save_label){ .game = "fuzzed" }, &bytes, &run.problem);
    if (moved)
        save_finish(&bytes);
    moved = moved && save_open(&run.saved, &bytes, &run.problem) == SAVE_VALID;
    array_free(&bytes);
    if (!moved)
        return false;
    tw_world_options options = { .components = components, .relations = relations };
    tw_world *successor = tw_world_create(&options, run.problem.text, sizeof run.problem.text);
    moved = successor && restore(&run.saved, successor, &run.problem);
    save_close(&run.saved);
    tw_world_destroy(moved ? *world : successor);
    *world = moved ? successor : *world;
    return moved;
}

Test(alloc_failure, retained_data_comes_back_whole_or_the_restore_is_refused)
{
    static const tw_field only_x[] = { { TW_FIELD(Spot, x) } };
    static const tw_component narrow = { TW_DESCRIBE_("Spot", only_x, 1, sizeof(float), 4) };
    static const tw_relation near = { TW_RELATION(Near) };
    const tw_world_options whole = { .components = TW_COMPONENTS(&Spot_component, &Shout_component),
                                     .relations = TW_RELATIONS(&near) };
    for (bool failed = true; failed;) {
        tw_world *world = tw_world_create(&whole, NULL, 0);
        tw_entity first = tw_spawn(world, TW_WITH(Spot, 1, 2, 3), TW_WITH(Shout, .mood = 4));
        tw_entity second = tw_entity_spawn(world, NULL);
        tw_pair_add(world, first, &near, second);

        alloc_failure_begin(++run.failing_allocation);
        bool moved = move_world(&world, TW_COMPONENTS(&narrow), NULL) &&
                     move_world(&world, whole.components, whole.relations);
        failed = alloc_failure_end();
        if (!moved)
            expect_out_of_memory("a restore", run.problem.text);
        cr_assert(move_world(&world, whole.components, whole.relations));
        cr_assert(tw_get(world, first, Spot)->z == 3 && tw_get(world, first, Shout)->mood == 4 &&
                      tw_pair_has(world, first, &near, second),
                  "at allocation %" PRIu64, run.failing_allocation);
        tw_world_destroy(world);
    }
}
