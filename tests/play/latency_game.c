#include "tests/play/latency_game.h"

#include "server/saves/save.h"

#include <string.h>

static const tw_field position_fields[] = {
    { TW_FIELD(Position, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Position, y), .precision = 0.01, .motion = TW_LINEAR },
};
const tw_component Position_component = { TW_COMPONENT(Position, position_fields),
                                          .sync = TW_SYNC_ALL, .predicted = true };
const tw_component Drift_component = { TW_OPAQUE(Drift) };
const tw_component Target_component = { TW_TAG(Target), .sync = TW_SYNC_ALL, .rewound = true };

static const tw_field look_fields[] = {
    { TW_FIELD(Look, height) },
    { TW_FIELD(Look, angle), .as = TW_ANGLE, .precision = 0.001 },
    { TW_FIELD(Look, turn), .precision = 0.0001 },
    { TW_FIELD(Look, frame) },
};
const tw_component Look_component = { TW_COMPONENT(Look, look_fields), .sync = TW_SYNC_ALL,
                                      .rewound = true };

static const tw_field stick_fields[] = {
    { TW_FIELD(Stick, x), .min = -1, .max = 1, .precision = 0.01 },
    { TW_FIELD(Stick, y), .min = -1, .max = 1, .precision = 0.01 },
    { TW_FIELD(Stick, aim_x) },
    { TW_FIELD(Stick, aim_y) },
    { TW_FIELD(Stick, serial) },
    { TW_FIELD(Stick, fire) },
};
const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };

static const tw_field note_fields[] = {
    { TW_FIELD(Note, number) },
    { TW_FIELD(Note, level), .min = -5, .max = 5 },
    { TW_FIELD(Note, volume), .min = 0, .max = 1 },
    { TW_FIELD(Note, turn) },
    { TW_FIELD(Note, text) },
};
const tw_component Note_component = { TW_COMPONENT(Note, note_fields) };
const tw_component Bell_component = { TW_TAG(Bell) };

const link_conditions BAD_LINK = { .delay_us = 75000, .jitter_us = 10000, .loss = 0.05 };
const link_conditions CLEAN_LINK = { .delay_us = 75000 };

test_server server;
static ARRAY(test_player *) players;

static void walk(Position *position, const Stick *stick, float dt)
{
    position->x += stick->x * PLAYER_SPEED * dt;
    position->y += stick->y * PLAYER_SPEED * dt;
}

static void shoot(tw_chunk *chunk)
{
    const Stick *stick = tw_read(chunk, Stick);
    const Position *position = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (!stick[i].fire)
            continue;
        tw_search ray = { .shape = TW_RAY,
                          .radius = 0.25,
                          .with = &Target_component,
                          .at = { position[i].x, position[i].y },
                          .to = { 2 * stick[i].aim_x - position[i].x,
                                  2 * stick[i].aim_y - position[i].y } };
        tw_hit first;
        server.shots++;
        server.hits +=
            tw_rewind_search_sized(chunk->world, chunk->entities[i], &ray, sizeof ray, &first, 1);
        server.hits_without_rewinding +=
            tw_spatial_search_sized(chunk->world, &ray, sizeof ray, &first, 1);
    }
}

static void move(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    const Stick *stick = tw_read(chunk, Stick);
    const Drift *drift = tw_read(chunk, Drift);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (stick)
            walk(&position[i], &stick[i], chunk->dt);
        if (drift)
            position[i] = (Position){ position[i].x + drift[i].x * chunk->dt,
                                      position[i].y + drift[i].y * chunk->dt };
    }
}

static void run_tick_hook(tw_chunk *chunk)
{
    (void)chunk;
    if (server.each_tick)
        server.each_tick();
}

static void setup(tw_world *world)
{
    tw_system_add(world, shoot, .terms = TW_TERMS(TW_READ(Stick), TW_READ(Position)));
    tw_system_add(world, move,
                  .terms = TW_TERMS(TW_WRITE(Position), TW_MAY_READ(Stick), TW_MAY_READ(Drift)));
    tw_system_add(world, run_tick_hook);
}

static void record_call(char call)
{
    size_t length = strlen(server.calls);
    if (length + 1 < sizeof server.calls)
        server.calls[length] = call;
}

static const char *admit(tw_world *world, const tw_player *who)
{
    (void)world, (void)who;
    return server.refusal;
}

static void join(tw_world *world, tw_entity player)
{
    record_call('J');
    tw_add(world, player, Position);
}

static void away(tw_world *world, tw_entity player)
{
    record_call(tw_has(world, player, tw_away) ? 'A' : '?');
}

static void back(tw_world *world, tw_entity player)
{
    record_call(tw_has(world, player, tw_away) ? '?' : 'B');
}

static void leave(tw_world *world, tw_entity player)
{
    record_call(tw_alive(world, player) ? 'L' : '?');
}

static void event(tw_world *world, const tw_event *received)
{
    cr_assert_leq(received->tick, tw_world_tick(world) + 1);
    const Note *note = tw_event_as(received, Note);
    cr_assert(note && array_push(&server.notes, *note));
}

const tw_game latency_game = {
    .description_size = sizeof(tw_game),
    .name = "latency",
    .components =
        (const tw_component *const[]){ &Position_component, &Drift_component, &Look_component,
                                       &Stick_component, &Target_component, NULL },
    .position = &Position_component,
    .input = &Stick_component,
    .server_events = (const tw_component *const[]){ &Note_component, &Bell_component, NULL },
    .client_events = (const tw_component *const[]){ &Note_component, NULL },
    .setup = setup,
    .admit = admit,
    .join = join,
    .away = away,
    .back = back,
    .leave = leave,
    .event = event,
};

void server_open(tw_session_options options)
{
    error problem;
    const char *seed = getenv("PLAY_SEED");
    server.rig = rig_create(&(rig_options){ .game = latency_game,
                                            .session = options,
                                            .seed = seed ? strtoull(seed, NULL, 10) : 1 },
                            &problem);
    cr_assert(server.rig, "%s", problem.text);
    server.world = rig_world(server.rig);
}

void server_close(void)
{
    if (server.rig)
        rig_destroy(server.rig);
    for (uint32_t i = 0; i < players.count; i++) {
        array_free(&players.items[i]->notes);
        free(players.items[i]);
    }
    array_free(&players);
    array_free(&server.notes);
}

void run_seconds(double seconds)
{
    rig_run(server.rig, (uint32_t)lround(seconds / tw_world_dt(server.world)));
}

bool carry_over(tw_world *old, tw_world *new_world, error *problem)
{
    save_bytes bytes = { 0 };
    save saved;
    cr_assert(save_capture(old, &(save_label){ .game = "latency" }, &bytes, problem));
    save_finish(&bytes);
    cr_assert_eq(save_open(&saved, &bytes, problem), SAVE_VALID);
    bool restored = save_restore(&saved, new_world, (save_listener){ 0 }, problem);
    save_close(&saved);
    return restored;
}

static void run_frame(void *context, tw_client *client)
{
    test_player *self = context;
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        walk(tw_client_predicted(client, step->entity, Position), step->input, step->dt);
        self->replays += step->replay;
    }
    for (const tw_change *change; (change = tw_client_next_change(client));) {
        const Note *note = tw_change_as(change, Note);
        if (note && !array_push(&self->notes, *note))
            abort();
        if (tw_change_removed(change, Position))
            self->last_removed = *tw_change_removed(change, Position);
        self->changes[change->kind]++;
    }
    if (self->each_frame)
        self->each_frame(self);
    tw_client_send_input(client, &Stick_component, &self->stick);
}

test_player *join_player(rig_client_options options, uint32_t mode)
{
    static const tw_component *const components[] = { &Position_component, &Look_component,
                                                      &Stick_component, &Note_component, NULL };
    test_player *self = calloc(1, sizeof *self);
    cr_assert(self && array_push(&players, self));
    self->stick.serial = 1; /* it counts as steering, so the player is not idle */
    options.client.components = components;
    options.frame_rate = options.frame_rate ? options.frame_rate : 144;
    options.frame = run_frame;
    options.context = self;
    self->connection = rig_join(server.rig, &options);
    self->client = rig_mirror(self->connection);
    tw_client_set_mode(self->client, mode);
    rig_await_welcome(self->connection);
    self->player = rig_player(self->connection);
    return self;
}
