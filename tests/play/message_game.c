#include "tests/play/message_game.h"

#include "common/base/random.h"

static const tw_field gun_fields[] = { { TW_FIELD(Gun, shots) }, { TW_FIELD(Gun, ready_tick) } };
const tw_component Gun_component = { TW_COMPONENT(Gun, gun_fields), .sync = TW_SYNC_OWNER,
                                     .predicted = true };

static const tw_field birth_fields[] = { { TW_FIELD(Birth, entity), .as = TW_ENTITY } };
const tw_component Birth_component = { TW_COMPONENT(Birth, birth_fields), .after_state = true };
const tw_component Rumour_component = { TW_COMPONENT(Rumour, birth_fields) };

message_server rules;
static ARRAY(message_player *) players;

static bool pull_trigger(Gun *gun, const Stick *stick, uint64_t tick)
{
    if (!stick->fire || tick < gun->ready_tick)
        return false;
    *gun = (Gun){ gun->shots + 1, tick + RELOAD_TICKS };
    return true;
}

static void fire(tw_chunk *chunk)
{
    Gun *gun = tw_write(chunk, Gun);
    const Stick *stick = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count && !rules.is_jammed; i++)
        if (pull_trigger(&gun[i], &stick[i], tw_world_tick(chunk->world)))
            tw_spawn(chunk->world, TW_WITH_TAG(Position), TW_WITH_TAG(Target),
                     TW_WITH(tw_spawn_key, chunk->entities[i], gun[i].shots));
}

static void fly(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++) {
        position[i].x += BULLET_SPEED * chunk->dt;
        if (rules.bullet_ticks && position[i].x >= (float)rules.bullet_ticks)
            tw_despawn(chunk->world, chunk->entities[i]);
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
    tw_system_add(world, fly, .terms = TW_TERMS(TW_WRITE(Position), TW_HAS(tw_spawn_key)));
    tw_system_add(world, fire, .terms = TW_TERMS(TW_WRITE(Gun), TW_READ(Stick)));
    tw_system_add(world, run_tick_hook);
}

static void join(tw_world *world, tw_entity player)
{
    tw_add(world, player, Position);
    tw_add(world, player, Gun);
}

static void event(tw_world *world, const tw_event *received)
{
    (void)world;
    if (rules.on_event)
        rules.on_event(received);
}

#define SHARED_COMPONENTS                                                     \
    &Position_component, &Stick_component, &Target_component, &Gun_component, \
        &tw_profile_component, &tw_spawn_key_component
#define EVENTS &Note_component, &Birth_component, &Rumour_component

static rig_options game_with(tw_session_options options, uint64_t seed)
{
    static const tw_component *const components[] = { SHARED_COMPONENTS, NULL };
    static const tw_component *const events[] = { EVENTS, NULL };
    return (rig_options){ .game = { .name = "latency",
                                    .components = components,
                                    .position = &Position_component,
                                    .input = &Stick_component,
                                    .server_events = events,
                                    .client_events = events,
                                    .setup = setup,
                                    .join = join,
                                    .event = event },
                          .session = options,
                          .seed = seed };
}

void messages_open(tw_session_options options, uint64_t seed)
{
    error problem;
    rig_options game = game_with(options, seed);
    server.rig = rig_create(&game, &problem);
    cr_assert(server.rig, "%s", problem.text);
    server.world = rig_world(server.rig);
}

void messages_reload(tw_session_options options)
{
    error problem;
    rig_options game = game_with(options, 1);
    cr_assert(rig_reload(server.rig, &game, carry_over, &problem), "%s", problem.text);
    server.world = rig_world(server.rig);
}

void messages_close(void)
{
    server_close();
    server.rig = NULL;
    for (uint32_t i = 0; i < players.count; i++) {
        array_free(&players.items[i]->kept);
        free(players.items[i]);
    }
    array_free(&players);
}

static kept_change keep(tw_client *client, const tw_change *change)
{
    kept_change kept = { .change = *change, .at_tick = tw_world_tick(server.world) };
    const tw_payload *payload = change->data;
    if (change->component == &Note_component) {
        kept.number = ((const Note *)change->data)->number;
    } else if (change->component) {
        kept.has_subject = tw_client_has(client, ((const Birth *)change->data)->entity, Position);
    } else if (change->kind == TW_REFUSED || change->kind == TW_UNANSWERED) {
        snprintf(kept.text, sizeof kept.text, "%s", (const char *)change->data);
    } else if (change->kind == TW_PROGRESS || change->kind == TW_PAYLOAD) {
        snprintf(kept.text, sizeof kept.text, "%s", payload->name);
        kept.number = payload->received;
        kept.hash = payload->bytes ? random_hash(0, payload->bytes, payload->size) : 0;
        cr_assert((payload->bytes != NULL) == (change->kind == TW_PAYLOAD));
    } else if (change->kind == TW_CONFIRMED) {
        kept.number = *(const tw_entity *)change->data;
    }
    return kept;
}

void take_changes(message_player *self)
{
    for (const tw_change *change; (change = tw_client_next_change(self->client));)
        if (change->kind >= TW_EVENT && !array_push(&self->kept, keep(self->client, change)))
            abort();
}

static void run_frame(void *context, tw_client *client)
{
    message_player *self = context;
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        Gun *gun = tw_client_predicted(client, step->entity, Gun);
        if (!gun)
            tw_client_predicted(client, step->entity, Position)->x += BULLET_SPEED * step->dt;
        else if (pull_trigger(gun, step->input, step->tick))
            cr_assert(
                tw_client_spawn(client, gun->shots, TW_WITH_TAG(Position), TW_WITH_TAG(Target)),
                "%s", tw_client_error(client));
    }
    take_changes(self);
    if (self->each_frame)
        self->each_frame(self);
    tw_client_send_input(client, &Stick_component, &self->stick);
}

message_player *messages_join(rig_client_options options, uint32_t mode)
{
    static const tw_component *const components[] = { SHARED_COMPONENTS, EVENTS, NULL };
    message_player *self = calloc(1, sizeof *self);
    cr_assert(self && array_push(&players, self));
    options.client.components = components;
    options.frame = run_frame;
    options.context = self;
    self->connection = rig_join(server.rig, &options);
    self->client = rig_mirror(self->connection);
    tw_client_set_mode(self->client, mode);
    cr_assert(rig_await_welcome(self->connection), "%s", tw_client_error(self->client));
    self->player = rig_player(self->connection);
    run_seconds(0.5);
    return self;
}

uint32_t count_kept(const message_player *self, enum tw_change_kind kind)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->kept.count; i++)
        count += self->kept.items[i].change.kind == kind;
    return count;
}

const kept_change *nth_kept(const message_player *self, enum tw_change_kind kind, uint32_t n)
{
    for (uint32_t i = 0; i < self->kept.count; i++)
        if (self->kept.items[i].change.kind == kind && n-- == 0)
            return &self->kept.items[i];
    cr_assert_fail("too few changes of kind %d", kind);
    abort();
}
