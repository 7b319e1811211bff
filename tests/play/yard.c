#include "tests/play/yard.h"

#include <string.h>

static const tw_field position[] = {
    { TW_FIELD(Position, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Position, y), .precision = 0.01, .motion = TW_LINEAR },
};
const tw_component Position_component = { TW_COMPONENT(Position, position), .sync = TW_SYNC_ALL,
                                          .predicted = true };
const tw_component Drift_component = { TW_OPAQUE(Drift) };
const tw_component Target_component = { TW_TAG(Target), .sync = TW_SYNC_ALL, .rewound = true };

static const tw_field look[] = {
    { TW_FIELD(Look, height) },
    { TW_FIELD(Look, angle), .as = TW_ANGLE, .precision = 0.001 },
    { TW_FIELD(Look, turn), .precision = 0.0001 },
    { TW_FIELD(Look, frame) },
};
const tw_component Look_component = { TW_COMPONENT(Look, look), .sync = TW_SYNC_ALL,
                                      .rewound = true };

static const tw_field stick[] = {
    { TW_FIELD(Stick, x), .min = -1, .max = 1, .precision = 0.01 },
    { TW_FIELD(Stick, y), .min = -1, .max = 1, .precision = 0.01 },
    { TW_FIELD(Stick, aim_x) },
    { TW_FIELD(Stick, aim_y) },
    { TW_FIELD(Stick, serial) },
    { TW_FIELD(Stick, fire) },
};
const tw_component Stick_component = { TW_COMPONENT(Stick, stick) };

static const tw_field note[] = {
    { TW_FIELD(Note, number) },
    { TW_FIELD(Note, mood), .min = -5, .max = 5 },
    { TW_FIELD(Note, volume), .min = 0, .max = 1 },
    { TW_FIELD(Note, turn) },
    { TW_FIELD(Note, text) },
};
const tw_component Note_component = { TW_COMPONENT(Note, note) };
const tw_component Bell_component = { TW_TAG(Bell) };

const link_conditions BAD_LINK = { .delay_us = 75000, .jitter_us = 10000, .loss = 0.05 };
const link_conditions CLEAN_LINK = { .delay_us = 75000 };

yard_state yard;
static ARRAY(guest *) guests;

static void stroll(Position *place, const Stick *held, float dt)
{
    place->x += held->x * YARD_SPEED * dt;
    place->y += held->y * YARD_SPEED * dt;
}

static void shoot(tw_chunk *chunk)
{
    const Stick *held = tw_read(chunk, Stick);
    const Position *place = tw_read(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (!held[i].fire)
            continue;
        tw_search ray = { .shape = TW_RAY,
                          .radius = 0.25,
                          .with = &Target_component,
                          .at = { place[i].x, place[i].y },
                          .to = { 2 * held[i].aim_x - place[i].x,
                                  2 * held[i].aim_y - place[i].y } };
        tw_hit first;
        yard.shots++;
        yard.hits +=
            tw_rewind_search_sized(chunk->world, chunk->entities[i], &ray, sizeof ray, &first, 1);
        yard.hits_without_rewinding +=
            tw_spatial_search_sized(chunk->world, &ray, sizeof ray, &first, 1);
    }
}

static void move(tw_chunk *chunk)
{
    Position *place = tw_write(chunk, Position);
    const Stick *held = tw_read(chunk, Stick);
    const Drift *drift = tw_read(chunk, Drift);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (held)
            stroll(&place[i], &held[i], chunk->dt);
        if (drift)
            place[i] = (Position){ place[i].x + drift[i].x * chunk->dt,
                                   place[i].y + drift[i].y * chunk->dt };
    }
}

static void meddle(tw_chunk *chunk)
{
    (void)chunk;
    if (yard.each_tick)
        yard.each_tick();
}

static void setup(tw_world *world)
{
    tw_system_add(world, shoot, .terms = TW_TERMS(TW_READ(Stick), TW_READ(Position)));
    tw_system_add(world, move,
                  .terms = TW_TERMS(TW_WRITE(Position), TW_MAY_READ(Stick), TW_MAY_READ(Drift)));
    tw_system_add(world, meddle);
}

static void note_call(char call)
{
    size_t length = strlen(yard.calls);
    if (length + 1 < sizeof yard.calls)
        yard.calls[length] = call;
}

static const char *admit(tw_world *world, const tw_player *who)
{
    (void)world, (void)who;
    return yard.refusal;
}

static void join(tw_world *world, tw_entity player)
{
    note_call('J');
    tw_add(world, player, Position);
}

static void away(tw_world *world, tw_entity player)
{
    note_call(tw_has(world, player, tw_away) ? 'A' : '?');
}

static void back(tw_world *world, tw_entity player)
{
    note_call(tw_has(world, player, tw_away) ? '?' : 'B');
}

static void leave(tw_world *world, tw_entity player)
{
    note_call(tw_alive(world, player) ? 'L' : '?');
}

static void event(tw_world *world, const tw_event *received)
{
    cr_assert_leq(received->tick, tw_world_tick(world) + 1);
    const Note *heard = tw_event_as(received, Note);
    cr_assert(heard && array_push(&yard.notes, *heard));
}

const tw_game yard_game = {
    .description_size = sizeof(tw_game),
    .name = "yard",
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

void yard_open(tw_session_options options)
{
    error problem;
    const char *seed = getenv("YARD_SEED");
    yard.host = rig_create(&(rig_options){ .game = yard_game,
                                           .session = options,
                                           .seed = seed ? strtoull(seed, NULL, 10) : 1 },
                           &problem);
    cr_assert(yard.host, "%s", problem.text);
    yard.world = rig_world(yard.host);
}

void yard_close(void)
{
    if (yard.host)
        rig_destroy(yard.host);
    for (uint32_t i = 0; i < guests.count; i++) {
        array_free(&guests.items[i]->notes);
        free(guests.items[i]);
    }
    array_free(&guests);
    array_free(&yard.notes);
}

void yard_run(double seconds)
{
    rig_run(yard.host, (uint32_t)lround(seconds / tw_world_dt(yard.world)));
}

static void play_frame(void *context, tw_client *client)
{
    guest *self = context;
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        stroll(tw_client_predicted(client, step->entity, Position), step->input, step->dt);
        self->replays += step->replay;
    }
    for (const tw_change *change; (change = tw_client_next_change(client));) {
        const Note *heard = tw_change_as(change, Note);
        if (heard && !array_push(&self->notes, *heard))
            abort();
        if (tw_change_removed(change, Position))
            self->last_removed = *tw_change_removed(change, Position);
        self->changes[change->kind]++;
    }
    if (self->each_frame)
        self->each_frame(self);
    tw_client_send_input(client, &Stick_component, &self->stick);
}

guest *yard_join(rig_client_options options, uint32_t mode)
{
    static const tw_component *const known[] = { &Position_component, &Look_component,
                                                 &Stick_component, &Note_component, NULL };
    guest *self = calloc(1, sizeof *self);
    cr_assert(self && array_push(&guests, self));
    options.client.components = known;
    options.frame_rate = options.frame_rate ? options.frame_rate : 144;
    options.frame = play_frame;
    options.context = self;
    self->line = rig_join(yard.host, &options);
    self->client = rig_mirror(self->line);
    tw_client_set_mode(self->client, mode);
    rig_await_welcome(self->line);
    self->player = rig_player(self->line);
    return self;
}
