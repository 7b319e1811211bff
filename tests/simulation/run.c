#include "tests/simulation/run.h"

#include "server/session/session.h"
#include "tests/simulation/bad_link.h"
#include "tests/simulation/draw.h"
#include "tests/simulation/game.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { QUIET_SNAPSHOTS = 6, SETTLE_SECONDS = 60, SEEDS_PER_CROWD = 50 };

typedef struct run run;

typedef struct run_client {
    run *owner;
    rig_client *connection; /* NULL until it joins */
    uint32_t join_tick;
    bad_link link;
    checker checks;
} run_client;

struct run {
    uint64_t rng;
    random_schema schema;
    model truth;
    random_game game;
    rig *server;
    run_client *clients;
    uint32_t client_count;
    uint32_t ticks;                   /* of play, before the mirrors are left to converge */
    uint32_t pause_tick, pause_ticks; /* a part of those in which the game does nothing */
    tally *counts; /* NULL for the second run, which is only compared with the first */
    const executor *workers;
    executor counting; /* counts the rounds of jobs that it passes to `workers` */
    bool failed;
    error problem;
};

static uint64_t tick_of(run *self)
{
    return tw_world_tick(rig_world(self->server));
}

static void fail(run_client *client, const char *reason)
{
    run *self = client->owner;
    if (!self->failed)
        error_set(&self->problem, "on tick %" PRIu64 ", client %d at tick %" PRIu64 "%s: %s",
                  tick_of(self), (int)(client - self->clients), client->checks.tick,
                  client->checks.complete ? ", complete" : "", reason);
    self->failed = true;
}

static bool was_despawned(const run_client *self)
{
    const model_entity *player = self->checks.viewer->player;
    return player && !player->now->alive;
}

static void check_frame(void *context, tw_client *mirror)
{
    run_client *self = context;
    error problem;
    if (!checker_check_poll(&self->checks, mirror, &problem))
        fail(self, problem.text);
    if (rig_state(self->connection) == TW_CLOSED && !was_despawned(self))
        fail(self, tw_client_error(mirror));
}

static bool record_message(void *context, rig_direction direction, const message *sent_message)
{
    run_client *self = context;
    if (direction == RIG_UP)
        return true;
    traffic_add(&self->checks.sent, tick_of(self->owner), sent_message);
    return true;
}

static void join(run *self, run_client *client)
{
    char name[16];
    snprintf(name, sizeof name, "%d", (int)(client - self->clients));
    rig_client_options options = {
        .client = { .name = name, .components = self->schema.synced },
        .link = bad_link_draw_conditions(&client->link),
        .frame = self->counts ? check_frame : NULL,
        .tap = record_message,
        .context = client,
    };
    options.client.verify = one_in(&self->rng, 3);
    options.frame_rate = PICK(&self->rng, uint32_t, 0, 0, 0, 12, 60, 144);
    options.max_packet_size = PICK(&self->rng, uint32_t, 0, 0, 500, 777);
    /* The model knows nothing of resuming, which connection_test.c covers. So a secure client's
     * link is never silent for long. */
    options.secure = client->link.severity <= 2 && one_in(&self->rng, 2);
    if (options.secure)
        client->link.silence_left = client->link.tick_rate / 2;
    options.without_features = !options.secure && one_in(&self->rng, 2) ? FEATURES_ALL : 0;
    if (self->counts) {
        self->counts->secure_clients += options.secure;
        self->counts->old_clients += options.without_features != 0;
    }
    client->connection = rig_join(self->server, &options);
}

static tw_session_options draw_options(uint64_t *rng, bool has_large, bool crowd)
{
    tw_session_options drawn = { .tick_rate = PICK(rng, uint32_t, 15, 30, 30, 60, 128, 240) };
    uint32_t per_tick = PICK(rng, uint32_t, 32, 60, 150, 8000, 8000);
    drawn.bytes_per_second = drawn.tick_rate * per_tick * (has_large ? 5 : 1);
    drawn.bytes_per_second *= crowd ? 8 : 1; /* so that its many mirrors converge soon */
    drawn.view_radius = PICK(rng, float, 12, 25, 25, 40, INFINITY);
    drawn.cell_size = PICK(rng, float, 2, 12, 12, 50);
    drawn.snapshot_rate = drawn.tick_rate / PICK(rng, uint32_t, 1, 1, 1, 2, 3);
    return drawn;
}

static void run_on_workers(void *context, executor_job *job, void *job_context, uint32_t count)
{
    run *self = context;
    self->counts->parallel_rounds++;
    executor_run(self->workers, job, job_context, count);
}

static void add_clients(run *self, bool crowd)
{
    uint64_t *rng = &self->rng;
    const tw_session_options *options = &self->truth.options;
    self->client_count = crowd ? PICK(rng, uint32_t, 68, 68, 72, 80, MAX_VIEWERS)
                               : 1 + random_below(rng, FEW_VIEWERS);
    self->truth.viewer_count = crowd ? self->client_count : FEW_VIEWERS;
    self->clients = zeroed(self->client_count * sizeof *self->clients);
    for (uint32_t i = 0; i < self->client_count; i++) {
        run_client *client = &self->clients[i];
        client->owner = self;
        client->link = bad_link_make(random_next(rng), options->tick_rate);
        client->join_tick = one_in(rng, 3) ? random_below(rng, self->ticks) : 0;
        client->checks = (checker){ .truth = &self->truth,
                                    .viewer = &self->truth.viewers[i],
                                    .sent.options = *options,
                                    .counts = self->counts };
    }
}

/* `runner` and `counts` are NULL for the second run. */
static run *set_up(uint64_t seed, uint64_t secrets, const executor *runner, tally *counts)
{
    run *self = zeroed(sizeof *self);
    uint64_t *rng = &self->rng;
    *rng = random_mix(seed);
    self->counts = counts;
    random_schema_draw(&self->schema, rng);
    bool crowd = seed % SEEDS_PER_CROWD == 0;
    tw_session_options options = draw_options(rng, self->schema.has_large, crowd);
    self->truth = (model){ .schema = &self->schema, .options = options };
    /* A crowd is slow to check, so it plays fewer ticks. 66 includes a sort of the subscribers. */
    self->ticks = crowd ? PICK(rng, uint32_t, 8, 12, 12, 20, 20, 66)
                        : PICK(rng, uint32_t, 20, 50, 50, 90, 90, 90, 250);
    self->pause_tick = random_below(rng, self->ticks);
    self->pause_ticks = !crowd && one_in(rng, 3) ? PICK(rng, uint32_t, 20, 45, 100) : 0;
    self->ticks += self->pause_ticks;

    const model_component *position = self->schema.position;
    tw_game game = { .components = self->schema.all,
                     .position = position ? position->description : NULL };
    rig_options setup = { .game = game, .session = options, .seed = seed };
    if (crowd && runner) {
        self->workers = runner;
        self->counting = (executor){ run_on_workers, self, executor_workers(runner) };
        setup.executor = &self->counting;
        counts->crowds++;
    }
    self->server = rig_create(&setup, &self->problem);
    self->failed = !self->server;
    if (self->failed)
        return self;

    add_clients(self, crowd);
    self->game =
        (random_game){ .editor = { .world = rig_world(self->server), .truth = &self->truth },
                       .rng = random_next(rng),
                       .secret_rng = random_mix(seed ^ random_mix(secrets)) };
    editor_open(&self->game.editor);
    random_game_start(&self->game);
    return self;
}

static void tear_down(run *self)
{
    if (self->server)
        rig_destroy(self->server);
    for (uint32_t i = 0; i < self->client_count; i++)
        array_free(&self->clients[i].checks.sent.by_tick);
    free(self->clients);
    model_free(&self->truth);
    random_schema_free(&self->schema);
    free(self);
}

static void step(run *self)
{
    rig_step(self->server);
    session_player each;
    for (uint32_t i = 0; session_player_at(rig_session(self->server), i, &each); i++)
        for (uint32_t n = 0; each.link.radius > 0 && n < self->client_count; n++) {
            model_viewer *viewer = &self->truth.viewers[n];
            if (!viewer->player || viewer->player->id != each.entity)
                continue;
            viewer->served = true;
            traffic_note_rate(&self->clients[n].checks.sent, tick_of(self),
                              each.link.bytes_per_second);
        }
}

static void play(run *self)
{
    for (uint32_t tick = 0; tick < self->ticks && !self->failed; tick++) {
        for (run_client *client = self->clients; client < self->clients + self->client_count;
             client++) {
            if (tick == client->join_tick)
                join(self, client);
            if (client->connection)
                bad_link_step(&client->link, client->connection);
        }
        if (tick >= self->pause_tick && tick < self->pause_tick + self->pause_ticks)
            random_game_idle(&self->game);
        else
            random_game_play(&self->game);
        step(self);
    }
}

/* The client's mirror is complete, so it was checked in full, and it is sent only headers. */
static bool is_settled(const run_client *self)
{
    return was_despawned(self) ||
           (self->checks.complete && self->checks.tick > self->owner->ticks &&
            traffic_quiet_snapshots(&self->checks.sent, self->checks.tick) >= QUIET_SNAPSHOTS);
}

static void settle(run *self)
{
    run_client *end = self->clients + self->client_count;
    for (run_client *client = self->clients; client < end; client++)
        bad_link_clear(client->connection);
    uint64_t last_tick = self->ticks + SETTLE_SECONDS * self->truth.options.tick_rate;
    for (run_client *client = self->clients; client < end; client++) {
        while (!self->failed && !is_settled(client)) {
            if (tick_of(self) == last_tick)
                fail(client, "it never became complete and quiet");
            random_game_idle(&self->game);
            step(self);
        }
        client->checks.counts->quiet_clients += !was_despawned(client);
    }

    error problem;
    for (run_client *client = self->clients; client < end; client++)
        if (!traffic_kept_budget(&client->checks.sent, &problem))
            fail(client, problem.text);
}

/* The second run uses one thread, so for a crowd this also checks that workers change no byte. */
static void compare_with_second_run(run *self, uint64_t seed)
{
    run *second = set_up(seed, 2, NULL, NULL);
    play(second);
    run_client *first_client = &self->clients[0];
    for (uint64_t tick = 0; tick <= self->ticks && !self->failed; tick++) {
        if (traffic_at(&first_client->checks.sent, tick).digest !=
            traffic_at(&second->clients[0].checks.sent, tick).digest) {
            error leak;
            error_set(&leak, "what it was sent on tick %" PRIu64 " depends on a secret", tick);
            fail(first_client, leak.text);
        }
    }
    tear_down(second);
}

bool run_seed(uint64_t seed, const executor *runner, tally *counts, error *problem)
{
    run *self = set_up(seed, 1, runner, counts);
    play(self);
    if (!self->failed)
        settle(self);
    if (!self->failed)
        compare_with_second_run(self, seed);
    bool passed = !self->failed;
    *problem = self->problem;
    tear_down(self);
    return passed;
}
