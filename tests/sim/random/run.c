#include "tests/sim/random/run.h"

#include "tests/sim/random/dice.h"
#include "tests/sim/random/game.h"
#include "tests/sim/random/weather.h"

#include <inttypes.h>
#include <math.h>

enum { QUIET_TICKS = 6, SETTLE_SECONDS = 60 };

typedef struct run run;

typedef struct guest {
    run *owner;
    rig_client *client; /* NULL until it joins */
    uint32_t join_tick;
    weather sky;
    witness sees;
} guest;

struct run {
    uint64_t dice;
    random_schema schema;
    model truth;
    random_game game;
    rig *server;
    guest guests[MAX_VIEWERS];
    uint32_t guest_count;
    uint32_t ticks; /* of play */
    bool checked;
    bool failed;
    error problem;
};

static uint64_t tick_of(run *self)
{
    return tw_world_tick(rig_world(self->server));
}

static void fail(guest *at, const char *reason)
{
    run *self = at->owner;
    if (!self->failed)
        error_set(&self->problem, "on tick %" PRIu64 ", client %d at tick %" PRIu64 "%s: %s",
                  tick_of(self), (int)(at - self->guests), at->sees.tick,
                  at->sees.complete ? ", complete" : "", reason);
    self->failed = true;
}

static bool was_dismissed(const guest *self)
{
    const actor *player = self->sees.eye->player;
    return player && !player->now->alive;
}

static void check_frame(void *context, tw_client *client)
{
    guest *self = context;
    error problem;
    if (!witness_check_poll(&self->sees, client, &problem))
        fail(self, problem.text);
    if (rig_state(self->client) == TW_CLOSED && !was_dismissed(self))
        fail(self, tw_client_error(client));
}

static bool note_letter(void *context, rig_direction direction, const message *item)
{
    guest *self = context;
    if (direction == RIG_UP)
        return true;
    ledger_enter(&self->sees.sent, tick_of(self->owner), item);
    self->owner->truth.viewers[self - self->owner->guests].served |=
        item->kind == MESSAGE_UNRELIABLE;
    return true;
}

static void join(run *self, guest *who)
{
    const char name[] = { (char)('0' + (who - self->guests)), '\0' };
    rig_client_options options = {
        .client = { .name = name, .components = self->schema.synced },
        .link = weather_draw_link(&who->sky),
        .frame = self->checked ? check_frame : NULL,
        .tap = note_letter,
        .context = who,
    };
    options.client.verify = one_in(&self->dice, 3);
    options.frame_rate = PICK(&self->dice, uint32_t, 0, 0, 0, 12, 60, 144);
    options.max_packet_size = PICK(&self->dice, uint32_t, 0, 0, 500, 777);
    who->client = rig_join(self->server, &options);
}

static tw_session_options draw_options(uint64_t *dice, bool has_large)
{
    tw_session_options drawn = { .tick_rate = PICK(dice, uint32_t, 15, 30, 30, 60, 128, 240) };
    uint32_t per_tick = PICK(dice, uint32_t, 32, 60, 150, 8000, 8000);
    drawn.bytes_per_second = drawn.tick_rate * per_tick * (has_large ? 5 : 1);
    drawn.view_radius = PICK(dice, float, 12, 25, 25, 40, INFINITY);
    drawn.cell_size = PICK(dice, float, 2, 12, 12, 50);
    return drawn;
}

static run *set_up(uint64_t seed, uint64_t secrets, tally *counts)
{
    run *self = zeroed(sizeof *self);
    uint64_t *dice = &self->dice;
    *dice = random_mix(seed);
    self->checked = counts != NULL;
    random_schema_draw(&self->schema, dice);
    tw_session_options options = draw_options(dice, self->schema.has_large);
    self->truth = (model){ .schema = &self->schema, .options = options };
    self->ticks = PICK(dice, uint32_t, 20, 50, 50, 90, 90, 90, 250);

    const kind *position = self->schema.position;
    tw_game game = { .components = self->schema.all,
                     .position = position ? position->description : NULL };
    self->server = rig_create(&(rig_options){ .game = game, .session = options, .seed = seed },
                              &self->problem);
    self->failed = !self->server;
    if (self->failed)
        return self;

    self->guest_count = 1 + random_below(dice, MAX_VIEWERS);
    for (uint32_t i = 0; i < self->guest_count; i++) {
        guest *each = &self->guests[i];
        *each = (guest){ .owner = self, .sky = weather_make(random_next(dice), options.tick_rate) };
        each->join_tick = one_in(dice, 3) ? random_below(dice, self->ticks) : 0;
        each->sees = (witness){ .truth = &self->truth,
                                .eye = &self->truth.viewers[i],
                                .sent.options = options,
                                .counts = counts };
    }
    self->game = (random_game){ .set = { .world = rig_world(self->server), .truth = &self->truth },
                                .dice = random_next(dice),
                                .secret_dice = random_mix(seed ^ random_mix(secrets)) };
    stage_open(&self->game.set);
    random_game_start(&self->game);
    return self;
}

static void tear_down(run *self)
{
    if (self->server)
        rig_destroy(self->server);
    for (uint32_t i = 0; i < self->guest_count; i++)
        array_free(&self->guests[i].sees.sent.lines);
    model_free(&self->truth);
    random_schema_free(&self->schema);
    free(self);
}

static void play(run *self)
{
    for (uint32_t tick = 0; tick < self->ticks && !self->failed; tick++) {
        for (guest *each = self->guests; each < self->guests + self->guest_count; each++) {
            if (tick == each->join_tick)
                join(self, each);
            if (each->client)
                weather_blow(&each->sky, each->client);
        }
        random_game_play(&self->game);
        rig_step(self->server);
    }
}

/* Its mirror is complete, and so checked in full, and an idle world costs it only headers. */
static bool is_settled(const guest *self)
{
    return was_dismissed(self) ||
           (self->sees.complete && self->sees.tick > self->owner->ticks &&
            ledger_quiet_ticks(&self->sees.sent, self->sees.tick) >= QUIET_TICKS);
}

static void settle(run *self)
{
    guest *end = self->guests + self->guest_count;
    for (guest *each = self->guests; each < end; each++)
        weather_clear(each->client);
    uint64_t last_tick = self->ticks + SETTLE_SECONDS * self->truth.options.tick_rate;
    for (guest *each = self->guests; each < end; each++) {
        while (!self->failed && !is_settled(each)) {
            if (tick_of(self) == last_tick)
                fail(each, "it never became complete and quiet");
            random_game_idle(&self->game);
            rig_step(self->server);
        }
        each->sees.counts->quiet_clients += !was_dismissed(each);
    }

    error problem;
    for (guest *each = self->guests; each < end; each++)
        if (!ledger_kept_budget(&each->sees.sent, &problem))
            fail(each, problem.text);
}

static void compare_with_twin(run *self, uint64_t seed)
{
    run *twin = set_up(seed, 2, NULL);
    play(twin);
    guest *spy = &self->guests[0];
    for (uint64_t tick = 0; tick <= self->ticks && !self->failed; tick++) {
        if (ledger_at(&spy->sees.sent, tick).digest !=
            ledger_at(&twin->guests[0].sees.sent, tick).digest) {
            error leak;
            error_set(&leak, "what it was sent on tick %" PRIu64 " depends on a secret", tick);
            fail(spy, leak.text);
        }
    }
    tear_down(twin);
}

bool run_seed(uint64_t seed, tally *counts, error *problem)
{
    run *self = set_up(seed, 1, counts);
    play(self);
    if (!self->failed)
        settle(self);
    if (!self->failed)
        compare_with_twin(self, seed);
    bool passed = !self->failed;
    *problem = self->problem;
    tear_down(self);
    return passed;
}
