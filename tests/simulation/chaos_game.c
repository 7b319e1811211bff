#include "tests/simulation/chaos_game.h"

#include "tests/simulation/draw.h"

typedef struct Memory {
    uint64_t hash;
} Memory;
typedef Memory Charge, Heat;

/* `restore` must supply the pointer. */
typedef struct Body {
    const uint64_t *mass;
} Body;

static const tw_field spot_fields[] = { { TW_FIELD(Spot, x), .precision = 0.01 },
                                        { TW_FIELD(Spot, y), .precision = 0.01 } };
static const tw_field helm_fields[] = { { TW_FIELD(Helm, turn) } };
static const tw_field count_fields[] = { { TW_FIELD(Count, number) } };
static const tw_field hash_fields[] = { { TW_FIELD(Memory, hash) } };
static const tw_field account_fields[] = {
    { TW_FIELD(Account, sent) },     { TW_FIELD(Account, received) },
    { TW_FIELD(Account, payloads) }, { TW_FIELD(Account, is_out_of_order) },
    { TW_FIELD(Account, request) },
};
const tw_component Spot_component = { TW_COMPONENT(Spot, spot_fields), .sync = TW_SYNC_ALL };
const tw_component Helm_component = { TW_COMPONENT(Helm, helm_fields), .transient = 1 };
const tw_component Count_component = { TW_COMPONENT(Count, count_fields) };
const tw_component Account_component = { TW_COMPONENT(Account, account_fields) };
static const tw_component Memory_component = { TW_COMPONENT(Memory, hash_fields) };
static const tw_component Charge_component = { TW_COMPONENT(Charge, hash_fields),
                                               .storage = TW_SPARSE };
static const tw_component Heat_component = { TW_COMPONENT(Heat, hash_fields), .transient = 1 };
static const tw_component Body_component = { TW_OPAQUE(Body), .transient = 1 };
static const tw_component Prey_component = { TW_TAG(Prey), .rewound = 1 };
static const tw_component Flash_component = { TW_TAG(Flash) };
static const tw_relation InHerd = { TW_RELATION(InHerd), .fragmenting = 1, .exclusive = 1 };

static const uint64_t MASS = 7;

size_t chaos_payload_size(uint32_t number)
{
    return random_mix(number + 1) % 40000;
}

uint8_t chaos_payload_byte(uint32_t number, size_t at)
{
    return (uint8_t)random_mix((uint64_t)number << 32 | at);
}

static void remember(tw_world *world, uint64_t seen)
{
    Memory *memory = tw_singleton_mut(world, Memory);
    memory->hash = random_mix(memory->hash + seen);
}

static void remember_chunk(tw_chunk *chunk)
{
    for (uint32_t i = 0; i < chunk->count; i++)
        remember(chunk->world, chunk->entities[i]);
}

static bool by_chance(tw_world *world, uint32_t count)
{
    return tw_random_below(world, count) == 0;
}

static float anywhere(tw_world *world)
{
    return (float)tw_random_between(world, -40, 40);
}

static tw_entity spawn_prey(tw_world *world)
{
    Spot spot = { anywhere(world), 0 };
    spot.y = anywhere(world);
    return tw_spawn(world, { &Spot_component, &spot }, TW_WITH_TAG(Prey));
}

static void wander(tw_chunk *chunk)
{
    Spot *spots = tw_write(chunk, Spot);
    for (uint32_t i = 0; i < chunk->count; i++) {
        spots[i].x += anywhere(chunk->world) / 30;
        spots[i].y += anywhere(chunk->world) / 30;
        if (by_chance(chunk->world, 300))
            spawn_prey(chunk->world);
    }
}

static void change_prey(tw_world *world, tw_entity prey, tw_entity other)
{
    switch (tw_random_below(world, 150)) {
    case 0:
        tw_set(world, prey, Charge, tw_random(world));
        break;
    case 1:
        tw_remove(world, prey, Charge);
        break;
    case 2:
        tw_set(world, prey, Heat, tw_random(world));
        break;
    case 3:
        tw_pair_add(world, prey, &InHerd, other);
        break;
    case 4:
        tw_teleport(world, prey);
        break;
    case 5:
        tw_event_send_seen(world, prey, &Flash_component, NULL);
        if (by_chance(world, 2))
            tw_despawn(world, prey);
        break;
    default:
        break;
    }
}

static void churn(tw_chunk *chunk)
{
    const Heat *heat = tw_read(chunk, Heat);
    for (uint32_t i = 0; i < chunk->count; i++) {
        if (heat)
            remember(chunk->world, heat[i].hash);
        change_prey(chunk->world, chunk->entities[i], chunk->entities[0]);
    }
}

static void remember_hits(tw_world *world, const tw_hit *hits, uint32_t count)
{
    for (uint32_t i = 0; i < count && i < 4; i++) {
        remember(world, hits[i].entity + (uint64_t)(hits[i].distance * 1000));
        tw_entity herd = tw_pair_target(world, hits[i].entity, &InHerd);
        if (herd)
            tw_each(world, .run = remember_chunk, .terms = TW_TERMS(TW_PAIR(&InHerd)),
                    .target = herd);
    }
}

static bool is_late(tw_world *world)
{
    return tw_setting_number(world, "late", 0, 1) > 0;
}

static void look_around(tw_world *world, tw_entity player)
{
    if (is_late(world) && tw_world_tick(world) < CHAOS_PLAY_TICKS / 2)
        return;
    const Spot *at = tw_get(world, player, Spot);
    tw_hit hits[4];
    double radius = by_chance(world, 4) ? 1000 : 12;
    remember_hits(world, hits,
                  tw_spatial_search(world, hits, 4, .at = { at->x, at->y }, .radius = radius));
    remember_hits(world, hits,
                  tw_rewind_search(world, player, hits, 4, .at = { at->x, at->y }, .radius = 15));
    const tw_connection *link = tw_player_connection(world, player);
    if (link && by_chance(world, 2))
        remember(world, (uint64_t)(link->round_trip_ms + link->loss_percent * 1000) +
                            link->late_inputs + link->input_missing + link->bytes_per_second);
}

static void send_payload(tw_world *world, tw_entity player, uint32_t number)
{
    size_t size = chaos_payload_size(number);
    uint8_t *bytes = zeroed(size);
    for (size_t at = 0; at < size; at++)
        bytes[at] = chaos_payload_byte(number, at);
    must(tw_payload_send(world, player, "map", bytes, size));
    free(bytes);
}

static void serve(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    bool plays = tw_world_tick(world) < CHAOS_PLAY_TICKS;
    Account *accounts = tw_write(chunk, Account);
    for (uint32_t i = 0; i < chunk->count; i++) {
        tw_entity player = chunk->entities[i];
        remember(world, (uint64_t)tw_read(chunk, Helm)[i].turn);
        look_around(world, player);
        if (by_chance(world, 8))
            remember(world, tw_request_answer(world, accounts[i].request, NULL, NULL));
        if (plays && by_chance(world, 3))
            tw_send(world, player, Count, accounts[i].sent++);
        if (plays && by_chance(world, 60))
            send_payload(world, player, accounts[i].payloads++);
    }
}

static void on_timer(tw_world *world, tw_entity timer)
{
    remember(world, timer + *tw_singleton(world, Body)->mass);
    tw_each(world, .run = remember_chunk, .terms = TW_TERMS(TW_CHANGED(Charge)));
    tw_timer_start(world, tw_random_between(world, 0, 0.5));
    tw_despawn(world, tw_timer_start(world, 1));
    (by_chance(world, 2) ? tw_topic_subscribe : tw_topic_unsubscribe)(world, "news");
    if (by_chance(world, 8))
        tw_publish(world, "news", Count, 0); /* no reply comes, until a restart gives it up */
}

static void on_reply(tw_world *world, const tw_reply *reply)
{
    remember(world, reply->call + (uint64_t)reply->idempotency_key[15]);
}

static void on_message(tw_world *world, const tw_message *message)
{
    remember(world, tw_message_as(message, Count)->number);
}

static void on_event(tw_world *world, const tw_event *event)
{
    remember(world, event->tick + tw_event_as(event, Count)->number);
    if (!event->player) {
        tw_event_send_all(world, &Flash_component, NULL);
        return;
    }
    look_around(world, event->player);
    Account *account = tw_get_mut(world, event->player, Account);
    account->is_out_of_order |= tw_event_as(event, Count)->number != account->received++;
    account->request = event->request;
}

static void on_join(tw_world *world, tw_entity player)
{
    tw_set(world, player, Spot, anywhere(world), 0);
    tw_add(world, player, Account);
}

static void on_return(tw_world *world, tw_entity player)
{
    remember(world, player + tw_login_get(world)->resumed);
}

static void on_charge_removed(const tw_notice *notice)
{
    remember(notice->world, notice->entity);
}

static void set_up(tw_world *world)
{
    uint32_t interval = (uint32_t)tw_setting_number(world, "interval", 1, 3);
    tw_session_configure(world, &(tw_session_options){ .view_radius = 20,
                                                       .bytes_per_second = 40000,
                                                       .snapshot_rate = 30 / interval });
    tw_system_add(world, wander, .terms = TW_TERMS(TW_WRITE(Spot)), .parallel = !is_late(world));
    tw_system_add(world, churn, .terms = TW_TERMS(TW_HAS(Prey), TW_MAY_READ(Heat)));
    tw_system_add(world, serve, .terms = TW_TERMS(TW_WRITE(Account), TW_READ(Helm)));
    tw_system_add(world, remember_chunk, .terms = TW_TERMS(TW_CHANGED(Heat)), .every = 7);
    tw_observe(world, .component = &Charge_component, .on_remove = on_charge_removed);
}

static void start(tw_world *world)
{
    tw_spawn(world, TW_WITH_TAG(Memory), TW_WITH(Body, &MASS));
    for (uint32_t count = (uint32_t)tw_setting_number(world, "crowd", 0, 1000); count > 0; count--)
        spawn_prey(world);
    tw_timer_start(world, 0);
}

/* Only the pointer may outlast this. */
static void restore(tw_world *world)
{
    tw_set(world, tw_single(world, Memory), Body, &MASS);
    remember(world, spawn_prey(world));
    tw_timer_start(world, 0);
    tw_event_send_all(world, &Flash_component, NULL);
}

const tw_game CHAOS_GAME = {
    .description_size = sizeof(tw_game),
    .name = "chaos",
    .components =
        TW_COMPONENTS(&Spot_component, &Helm_component, &Account_component, &Memory_component,
                      &Charge_component, &Heat_component, &Body_component, &Prey_component),
    .relations = TW_RELATIONS(&InHerd),
    .position = &Spot_component,
    .input = &Helm_component,
    .server_events = TW_COMPONENTS(&Count_component, &Flash_component),
    .client_events = TW_COMPONENTS(&Count_component),
    .messages = TW_COMPONENTS(&Count_component),
    .settings = TW_SETTINGS("crowd=0", "interval=1", "late=0"),
    .setup = set_up,
    .start = start,
    .restore = restore,
    .join = on_join,
    .away = remember,
    .back = on_return,
    .event = on_event,
    .reply = on_reply,
    .timer = on_timer,
    .message = on_message,
};
