/* The session's and the client's parts of a transfer, on the virtual clock. The test is the host.
 */
#include "server/calls/handoff.h"
#include "tests/sim/rig.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct Spot {
    float x, y;
} Spot;

typedef struct Stick {
    int8_t x;
} Stick;

/* On every entity, and also an event in both directions. */
typedef struct Mark {
    uint32_t world;
} Mark;

typedef struct Pack {
    tw_entity inside[2], outside;
    uint64_t large;
    double third;
    float odd[3];
    tw_quat turn;
    uint8_t level, held;
} Pack;

static const tw_field spot_fields[] = {
    { TW_FIELD(Spot, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Spot, y), .precision = 0.01, .motion = TW_LINEAR },
};
static const tw_field stick_fields[] = { { TW_FIELD(Stick, x) } };
static const tw_field mark_fields[] = { { TW_FIELD(Mark, world) } };
static const tw_field pack_fields[] = {
    { TW_FIELD(Pack, inside), TW_COUNTED_BY(Pack, held), .as = TW_ENTITY },
    { TW_FIELD(Pack, outside), .as = TW_ENTITY },
    { TW_FIELD(Pack, large) },
    { TW_FIELD(Pack, third) },
    { TW_FIELD(Pack, odd) },
    { TW_FIELD(Pack, turn) },
    { TW_FIELD(Pack, level), .min = 1, .max = 9, .was = "rank" },
};
static const tw_component Spot_component = { TW_COMPONENT(Spot, spot_fields), .sync = TW_SYNC_ALL,
                                             .predicted = 1 };
static const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };
static const tw_component Mark_component = { TW_COMPONENT(Mark, mark_fields), .sync = TW_SYNC_ALL };
static const tw_component Pack_component = { TW_COMPONENT(Pack, pack_fields), .was = "Sack" };

enum { CROWD = 20 };

static struct {
    rig *rig;
    message_batch calls;
    uint32_t world; /* counts the sessions */
    uint32_t marks_heard, timers_run;
    tw_entity player;
    const char *character; /* if set, it replaces the next that travels */
} server;

static struct {
    uint32_t world, farewells, schemas, maps;
} seen;

static void wander(tw_chunk *chunk)
{
    Spot *spots = tw_write(chunk, Spot);
    const Stick *sticks = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count; i++)
        spots[i].x += sticks ? (float)sticks[i].x : (float)tw_random_between(chunk->world, -1, 1);
}

static void setup(tw_world *world)
{
    tw_system_add(world, wander, .terms = TW_TERMS(TW_WRITE(Spot), TW_MAY_READ(Stick)));
}

static void start(tw_world *world)
{
    for (uint32_t i = 0; i < CROWD + server.world % 3; i++)
        tw_spawn(world, TW_WITH(Spot, 0, 0), TW_WITH(Mark, server.world));
}

static void join(tw_world *world, tw_entity player)
{
    server.player = player;
    tw_add(world, player, Spot);
    tw_set(world, player, Mark, server.world);
    static const char map[3000];
    tw_payload_send(world, player, "map", map, sizeof map - server.world);
}

static void leave(tw_world *world, tw_entity player)
{
    tw_send(world, player, Mark, server.world);
}

static void event(tw_world *world, const tw_event *received)
{
    (void)world;
    cr_assert_eq(tw_event_as(received, Mark)->world, server.world);
    server.marks_heard++;
}

static void timer(tw_world *world, tw_entity entity)
{
    (void)world, (void)entity;
    server.timers_run++;
}

static rig_options world_options(uint32_t tick_rate)
{
    static const tw_component *const components[] = { &Spot_component, &Stick_component,
                                                      &Mark_component, &Pack_component, NULL };
    static const tw_component *const events[] = { &Mark_component, NULL };
    static const tw_component *const character[] = { &Pack_component, NULL };
    return (rig_options){ .game = { .components = components,
                                    .character = character,
                                    .input = &Stick_component,
                                    .server_events = events,
                                    .client_events = events,
                                    .setup = setup,
                                    .start = start,
                                    .join = join,
                                    .leave = leave,
                                    .event = event,
                                    .timer = timer },
                          .session.tick_rate = tick_rate,
                          .name = server.world % 2 ? "odd" : "even",
                          .calls = &server.calls,
                          .seed = server.world };
}

static void post(const handoff *contents)
{
    control_writer writer = { 0 };
    control_begin(&writer, "handoff", HANDOFF_KEYS);
    handoff_write(&writer, contents);
    rig_add_to_inbox(server.rig,
                     &(message){ MESSAGE_HANDOFF, .data = writer.bytes.items, writer.bytes.count });
    control_writer_free(&writer);
}

/* The session's last call. */
static handoff take_call(control_message *parsed)
{
    message item, last = { 0 };
    handoff contents;
    for (size_t cursor = 0; message_batch_next(&server.calls, &cursor, &item);)
        last = item;
    cr_assert(control_parse(parsed, last.data, last.size, &(error){ 0 }) &&
              handoff_read(parsed, &contents));
    message_batch_clear(&server.calls);
    return contents;
}

/* Runs the tick on which the player departs, and leaves its arrival for the next. */
static void transfer(uint32_t tick_rate, uint32_t age_ticks)
{
    control_message parsed;
    post(&(handoff){ HANDOFF_DEPART, .players = &(handoff_player){ .entity = server.player }, 1 });
    rig_step(server.rig);
    handoff party = take_call(&parsed);
    cr_assert(party.kind == HANDOFF_DEPARTED && party.count == 1, "%s", party.error);
    server.world++;
    rig_options options = world_options(tick_rate);
    rig_replace_session(server.rig, &options, age_ticks);
    party.kind = HANDOFF_ARRIVE;
    party.players->transfers++;
    party.players->character = server.character ? server.character : party.players->character;
    post(&party);
    control_free(&parsed);
}

/* Nothing of one world is ever drawn, heard or sent in another. */
static void frame(void *context, tw_client *client)
{
    (void)context;
    const tw_client_status *status = tw_client_get_status(client);
    for (const tw_change *change; (change = tw_client_next_change(client));) {
        const Mark *farewell = tw_change_as(change, Mark);
        cr_assert(!farewell || farewell->world == seen.world);
        seen.farewells += farewell != NULL;
        seen.maps += change->kind == TW_PAYLOAD &&
                     ((const tw_payload *)change->data)->size == 3000 - seen.world;
        if (change->kind == TW_TRANSFERRED)
            seen.world = (uint32_t)status->transfers;
    }
    tw_column marks;
    tw_client_column(client, &Mark_component, &marks);
    for (uint32_t i = 0; i < marks.count; i++)
        cr_assert_eq(((const Mark *)marks.values)[i].world, seen.world);
    for (const tw_step *step; (step = tw_client_next_step(client));)
        tw_client_predicted(client, step->entity, Spot)->x += ((const Stick *)step->input)->x;
    if (seen.schemas != status->schemas)
        tw_client_send_input(client, &Stick_component, &(Stick){ 1 });
    seen.schemas = status->schemas;
    if (status->events_waiting < 3)
        tw_client_send(client, Mark, seen.world);
}

static rig_client *begin(link_conditions link, feature_set without_features)
{
    static const tw_component *const structs[] = { &Spot_component, &Stick_component,
                                                   &Mark_component, NULL };
    rig_options options = world_options(30);
    server.rig = rig_create(&options, &(error){ 0 });
    rig_client *client = rig_join(
        server.rig, &(rig_client_options){ .client = { .components = structs, .verify = 1 },
                                           .secure = !without_features,
                                           .without_features = without_features,
                                           .link = link,
                                           .frame_rate = 120,
                                           .frame = frame });
    tw_client_set_mode(rig_mirror(client), TW_INTERPOLATE | TW_PREDICT);
    cr_assert(rig_await_welcome(client));
    return client;
}

static void end(void)
{
    rig_destroy(server.rig);
    message_batch_free(&server.calls);
}

TestSuite(following, .fini = end);

static void expect_settled(rig_client *client)
{
    tw_client *mirror = rig_mirror(client);
    const tw_client_status *status = tw_client_get_status(mirror);
    tw_column all;
    cr_assert_eq(rig_state(client), TW_CONNECTED, "%s", tw_client_error(mirror));
    cr_assert(tw_client_column(mirror, NULL, &all) && all.count == CROWD + server.world % 3 + 1);
    cr_assert(seen.world == server.world && status->player == server.player);
    cr_assert_str_eq(status->session, server.world % 2 ? "odd" : "even");
    cr_assert_eq(status->mismatches, 0, "%s", status->mismatch);
    double tick = (double)tw_world_tick(rig_world(server.rig));
    cr_assert(fabs(status->drawn_tick - tick) < 40 && fabs((double)status->input_tick - tick) < 40);
}

/* Ticks that are just below the old world's make its late packets look like new ones. */
Test(following, on_a_bad_link_whatever_the_ticks_of_the_next_world)
{
    rig_client *client =
        begin((link_conditions){ 60000, 60000, .loss = 0.1, .duplication = 0.2 }, 0);
    for (uint32_t round = 0; round < 60; round++) {
        rig_run(server.rig, 75);
        expect_settled(client);
        uint32_t tick = (uint32_t)tw_world_tick(rig_world(server.rig));
        uint32_t ages[] = { tick - 8, tick - 3, tick + 200, tick - 1, tick - 5, 0 };
        server.marks_heard = 0;
        transfer(round % 7 ? 30 : 20, ages[round % COUNT_OF(ages)]);
        rig_run(server.rig, 75);
        cr_assert_gt(server.marks_heard, 0);
        float x = tw_get(rig_world(server.rig), server.player, Spot)->x;
        cr_assert_gt(x, 20, "round %u: %g", round, x);
    }
    cr_assert(seen.farewells == 60 && seen.maps == 61);
}

Test(following, through_worlds_that_it_never_sees)
{
    rig_client *client = begin((link_conditions){ 90000, 30000, .loss = 0.05 }, 0);
    for (uint32_t round = 0; round < 24; round++) {
        rig_run(server.rig, 1 + round % 8);
        transfer(30, 0);
    }
    rig_run(server.rig, 60);
    expect_settled(client);
}

/* The call and the reservation take one tick before this. */
Test(following, the_first_snapshot_leaves_two_ticks_and_a_round_trip_after_the_departure)
{
    enum { ROUND_TRIP_TICKS = 4 };
    rig_client *client =
        begin((link_conditions){ .delay_us = ROUND_TRIP_TICKS * 1000000 / 30 / 2 }, 0);
    rig_run(server.rig, 30);
    transfer(30, 0);
    rig_run(server.rig, 2 + ROUND_TRIP_TICKS);
    rig_run(server.rig, ROUND_TRIP_TICKS / 2); /* for it to arrive */
    const tw_client_status *status = tw_client_get_status(rig_mirror(client));
    cr_assert(status->transfers == 1 && status->complete);
}

Test(following, a_quit_may_cross_the_welcome)
{
    rig_client *client = begin((link_conditions){ .delay_us = 100000 }, 0);
    rig_run(server.rig, 30);
    transfer(30, 0);
    rig_step(server.rig);
    rig_leave(client);
    rig_run(server.rig, 5);
    cr_assert_not(tw_alive(rig_world(server.rig), server.player));
}

static tw_entity give(tw_entity parent, tw_entity child)
{
    tw_set_parent(rig_world(server.rig), child, parent);
    return child;
}

Test(following, a_character_arrives_exactly)
{
    begin((link_conditions){ 0 }, 0);
    tw_world *world = rig_world(server.rig);
    tw_entity curse =
        give(give(server.player, tw_entity_spawn(world, NULL)), tw_timer_start(world, 2));
    tw_add(world, curse, Pack);
    Pack sent = { { curse, server.player },
                  give(server.player, tw_spawn(world, TW_WITH_TAG(Spot))),
                  UINT64_MAX - 1,
                  1.0 / 3,
                  { NAN, -INFINITY, 0.1F },
                  { 0, 0, 0, 0 },
                  .level = 200,
                  .held = 2 };
    tw_component_set(world, server.player, &Pack_component, &sent);
    rig_run(server.rig, 30);
    transfer(60, 500);
    rig_step(server.rig);

    world = rig_world(server.rig);
    const Pack *got = tw_get(world, server.player, Pack);
    cr_assert(got->inside[1] == server.player && !got->outside);
    cr_assert_eq(tw_parent(world, tw_parent(world, got->inside[0])), server.player);
    cr_assert_eq(tw_children(world, server.player, NULL, 0), 1);
    cr_assert(got->large == sent.large && got->third == sent.third && got->level == 200);
    cr_assert(isnan(got->odd[0]) && got->odd[1] == -INFINITY && got->odd[2] == 0.1F);
    cr_assert_eq(got->turn.w, 0);
    rig_run(server.rig, 55);
    cr_assert_eq(server.timers_run, 0);
    rig_run(server.rig, 5);
    cr_assert_eq(server.timers_run, 1);
}

Test(following, a_lasting_character_is_written_once_a_minute)
{
    control_message parsed;
    rig_options options = world_options(10);
    server.rig = rig_create(&options, &(error){ 0 });
    rig_client *client = rig_join(server.rig, &(rig_client_options){ .id = "ann" });
    rig_run(server.rig, 3);
    handoff claim = take_call(&parsed);
    cr_assert(claim.kind == HANDOFF_CLAIM && !server.player);
    claim.kind = HANDOFF_CLAIMED;
    claim.players->version = 7;
    post(&claim);
    control_free(&parsed);
    cr_assert(rig_await_welcome(client));

    tw_set(rig_world(server.rig), server.player, Pack, .large = 4711);
    message_batch_clear(&server.calls);
    rig_run(server.rig, 600);
    handoff written = take_call(&parsed);
    cr_assert(written.kind == HANDOFF_AUTOSAVE && written.players->version == 7);
    cr_assert(strstr(written.players->character, "4711"));
    control_free(&parsed);
}

Test(following, earlier_names_are_read_and_a_later_version_is_refused)
{
    rig_client *client = begin((link_conditions){ 0 }, 0);
    server.character = "{\"entities\":[{\"components\":{\"Sack\":{\"rank\":4,\"odd\":[7]}}}]}";
    transfer(30, 0);
    rig_run(server.rig, 5);
    const Pack *got = tw_get(rig_world(server.rig), server.player, Pack);
    cr_assert(got->level == 4 && got->odd[0] == 7);

    server.character = "{\"version\":1,\"entities\":[{}]}";
    transfer(30, 0);
    rig_run(server.rig, 5);
    cr_assert(strstr(tw_client_error(rig_mirror(client)), "it is of the game's version 1"));
}

Test(following, a_client_of_version_1_fails_the_call_and_misuse_is_an_error)
{
    begin((link_conditions){ 0 }, FEATURES_ALL);
    tw_world *world = rig_world(server.rig);
    control_message parsed;
    cr_assert(tw_transfer(world, "odd", &server.player, 1));
    cr_assert_str_eq(take_call(&parsed).error, "a player's client is too old to follow a transfer");
    control_free(&parsed);

    tw_entity twice[] = { server.player, server.player }, rock = tw_entity_spawn(world, NULL);
    cr_assert(!tw_transfer(world, "odd", twice, 2) && strstr(tw_world_error(world), "twice"));
    cr_assert(!tw_transfer(world, "odd", &rock, 1) &&
              strstr(tw_world_error(world), "not a player"));
    cr_assert(!tw_transfer(world, NULL, twice, 1) && strstr(tw_world_error(world), "needs a"));

    error problem;
    rig_options options = world_options(30);
    options.game.components = TW_COMPONENTS(&Spot_component, &Stick_component, &Mark_component);
    cr_assert(!rig_create(&options, &problem) && strstr(problem.text, "not among its components"));
}
