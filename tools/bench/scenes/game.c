/* The game behind the benchmarks: `tickwired --game scenes --set scene=plaza`. It is also built as
 * `scenes_stepped`, with TW_STEP for its motion, to show what trajectories save or cost. */
#include "bodies.h"

#include <math.h>
#include <stdio.h>
#include <tickwire/game.h>

#ifndef SCENES_MOTION
#define SCENES_MOTION TW_LINEAR
#endif

#define MAX_TURN_RATE 2 /* radians a second */

enum { BULLET_SECONDS = 2, AMPLE_BYTES_PER_SECOND = 10000000, AMPLE_PLAYERS = 1024 };

typedef struct Gait {
    float speed, turn_rate;
    bool steered; /* by its player, from the first input that asks for a turn */
} Gait;

typedef struct Flight {
    float x, y; /* metres a second */
    uint32_t ticks_left;
} Flight;

typedef struct Steering {
    float turn_rate;
} Steering;

static const tw_field position_fields[] = {
    { TW_FIELD(Position, x), .precision = POSITION_PRECISION, .motion = SCENES_MOTION },
    { TW_FIELD(Position, y), .precision = POSITION_PRECISION, .motion = SCENES_MOTION },
};
static const tw_field heading_fields[] = {
    { TW_FIELD(Heading, angle), .as = TW_ANGLE, .precision = HEADING_PRECISION,
      .motion = SCENES_MOTION },
};
static const tw_field place_fields[] = {
    { TW_FIELD(Place, x), .precision = POSITION_PRECISION, .motion = SCENES_MOTION },
    { TW_FIELD(Place, y), .precision = POSITION_PRECISION, .motion = SCENES_MOTION },
    { TW_FIELD(Place, z), .precision = POSITION_PRECISION, .motion = SCENES_MOTION },
};
static const tw_field fine_place_fields[] = {
    { TW_FIELD(FinePlace, x), .precision = FINE_PRECISION, .motion = SCENES_MOTION },
    { TW_FIELD(FinePlace, y), .precision = FINE_PRECISION, .motion = SCENES_MOTION },
    { TW_FIELD(FinePlace, z), .precision = FINE_PRECISION, .motion = SCENES_MOTION },
};
static const tw_field aim_fields[] = {
    { TW_FIELD(Aim, yaw), .as = TW_ANGLE, .precision = AIM_PRECISION, .motion = SCENES_MOTION },
    { TW_FIELD(Aim, pitch), .precision = AIM_PRECISION, .motion = SCENES_MOTION },
};
static const tw_field rotation_fields[] = {
    { TW_FIELD(Rotation, value), .precision = ROTATION_PRECISION },
};
static const tw_field health_fields[] = { { TW_FIELD(Health, hp) } };
static const tw_field kind_fields[] = { { TW_FIELD(Kind, kind) } };
static const tw_field steering_fields[] = {
    { TW_FIELD(Steering, turn_rate), .min = -MAX_TURN_RATE, .max = MAX_TURN_RATE },
};

/* clang-format off */
static const tw_component
    Position_component = { TW_COMPONENT(Position, position_fields), .sync = TW_SYNC_ALL },
    Heading_component = { TW_COMPONENT(Heading, heading_fields), .sync = TW_SYNC_ALL },
    Health_component = { TW_COMPONENT(Health, health_fields), .sync = TW_SYNC_ALL },
    Kind_component = { TW_COMPONENT(Kind, kind_fields), .sync = TW_SYNC_ALL },
    Place_component = { TW_COMPONENT(Place, place_fields), .sync = TW_SYNC_ALL },
    FinePlace_component = { TW_COMPONENT(FinePlace, fine_place_fields), .sync = TW_SYNC_ALL },
    Aim_component = { TW_COMPONENT(Aim, aim_fields), .sync = TW_SYNC_ALL },
    Rotation_component = { TW_COMPONENT(Rotation, rotation_fields), .sync = TW_SYNC_ALL },
    Steering_component = { TW_COMPONENT(Steering, steering_fields) },
    Gait_component = { TW_OPAQUE(Gait) },
    Flight_component = { TW_OPAQUE(Flight) },
    scene_component = { TW_OPAQUE(scene) };
/* clang-format on */

static float draw(tw_world *world, double low, double high)
{
    return (float)tw_random_between(world, low, high);
}

static bool happens(tw_world *world, double probability)
{
    return tw_random_between(world, 0, 1) < probability;
}

/* One draw in each statement, because C does not define the order within an initialiser. */
static Position draw_position(tw_world *world, float west, float side)
{
    float x = draw(world, west, west + side);
    return (Position){ x, draw(world, 0, side) };
}

static void spawn_prop(tw_world *world, float west, float side)
{
    Position position = draw_position(world, west, side);
    tw_spawn(world, { &Position_component, &position }, TW_WITH(Kind, KIND_PROP));
}

static void spawn_bullet(tw_world *world, const scene *params)
{
    Position position = draw_position(world, 0, params->side);
    float angle = draw(world, 0, TURN);
    float speed = draw(world, 20, 40);
    tw_spawn(world, { &Position_component, &position }, TW_WITH(Kind, KIND_BULLET),
             TW_WITH(Flight, speed * cosf(angle), speed * sinf(angle),
                     BULLET_SECONDS * params->tick_rate));
}

static void make_walker(tw_world *world, tw_entity entity, uint8_t kind, float side)
{
    Position position = draw_position(world, 0, side);
    tw_set(world, entity, Position, position.x, position.y);
    tw_set(world, entity, Kind, kind);
    tw_set(world, entity, Heading, draw(world, 0, TURN));
    tw_set(world, entity, Health, 100);
    tw_set(world, entity, Gait, .speed = draw(world, 2, 8));
}

static void spawn_wanderer(tw_world *world, float side)
{
    make_walker(world, tw_entity_spawn(world, NULL), KIND_WANDERER, side);
}

static void steer(tw_chunk *chunk)
{
    const Steering *input = tw_read(chunk, Steering);
    Gait *gait = tw_write(chunk, Gait);
    for (uint32_t i = 0; i < chunk->count; i++) {
        gait[i].steered |= input && input[i].turn_rate != 0;
        if (input && gait[i].steered)
            gait[i].turn_rate = input[i].turn_rate;
        else if (happens(chunk->world, chunk->dt))
            gait[i].turn_rate =
                happens(chunk->world, 0.5) ? 0 : draw(chunk->world, -MAX_TURN_RATE, MAX_TURN_RATE);
    }
}

static void veer(tw_chunk *chunk)
{
    Heading *heading = tw_write(chunk, Heading);
    for (uint32_t i = 0; i < chunk->count; i++)
        heading[i].angle = draw(chunk->world, 0, TURN);
}

static bool bounce(float *coordinate, float side)
{
    if (*coordinate >= 0 && *coordinate <= side)
        return false;
    *coordinate = *coordinate < 0 ? -*coordinate : 2 * side - *coordinate;
    return true;
}

static void walk(tw_chunk *chunk)
{
    const float turn = (float)TURN, side = tw_singleton(chunk->world, scene)->side;
    const Gait *gait = tw_read(chunk, Gait);
    Position *position = tw_write(chunk, Position);
    Heading *heading = tw_write(chunk, Heading);
    for (uint32_t i = 0; i < chunk->count; i++) {
        float angle = heading[i].angle + gait[i].turn_rate * chunk->dt;
        position[i].x += cosf(angle) * gait[i].speed * chunk->dt;
        position[i].y += sinf(angle) * gait[i].speed * chunk->dt;
        if (bounce(&position[i].x, side))
            angle = turn / 2 - angle;
        if (bounce(&position[i].y, side))
            angle = -angle;
        heading[i].angle = angle - turn * floorf(angle / turn);
    }
}

static void change_health(tw_chunk *chunk)
{
    Health *health = tw_write(chunk, Health);
    for (uint32_t i = 0; i < chunk->count; i++)
        if (happens(chunk->world, 0.01))
            health[i].hp = (uint8_t)(1 + tw_random_below(chunk->world, 100));
}

static void fly(tw_chunk *chunk)
{
    const scene params = *tw_singleton(chunk->world, scene);
    Position *position = tw_write(chunk, Position);
    Flight *flight = tw_write(chunk, Flight);
    for (uint32_t i = 0; i < chunk->count; i++) {
        float x = position[i].x += flight[i].x * chunk->dt;
        float y = position[i].y += flight[i].y * chunk->dt;
        if (--flight[i].ticks_left == 0 || x < 0 || x > params.side || y < 0 || y > params.side) {
            tw_despawn(chunk->world, chunk->entities[i]);
            spawn_bullet(chunk->world, &params);
        }
    }
}

/* Picks exactly `churn` of the wanderers in one pass, each as likely as another, by counting both
 * numbers down in a copy of the scene. */
static void replace_some(tw_chunk *chunk)
{
    scene *left = chunk->context;
    for (uint32_t i = 0; i < chunk->count && left->churn > 0; i++) {
        if (tw_random_below(chunk->world, left->wanderers--) >= left->churn)
            continue;
        left->churn--;
        tw_despawn(chunk->world, chunk->entities[i]);
        spawn_wanderer(chunk->world, left->side);
    }
}

static void churn(tw_chunk *chunk)
{
    scene left = *tw_singleton(chunk->world, scene);
    tw_each(chunk->world, .run = replace_some, .context = &left,
            .terms = TW_TERMS(TW_HAS(Gait), TW_WITHOUT(tw_player)));
}

static bool read_settings(tw_world *world, scene *params)
{
    const char *name = tw_setting_text(world, "scene");
    double scale = tw_setting_number(world, "scale", SCENE_MIN_SCALE, SCENE_MAX_SCALE);
    uint32_t rate = (uint32_t)tw_setting_number(world, "rate", 0, 240); /* 0: the scene's */
    if (scene_find(name, scale, params)) {
        params->tick_rate = rate ? rate : params->tick_rate;
        return true;
    }

    char message[200];
    size_t length = (size_t)snprintf(message, sizeof message, "no scene \"%.40s\": there is", name);
    for (size_t i = 0; scene_names[i] && length < sizeof message; i++)
        length += (size_t)snprintf(message + length, sizeof message - length, "%s %s", i ? "," : "",
                                   scene_names[i]);
    return tw_fail(world, message);
}

static void setup(tw_world *world)
{
    scene params;
    if (!read_settings(world, &params))
        return;
    const tw_session_options options = {
        .tick_rate = params.tick_rate,
        .max_players = params.clients > AMPLE_PLAYERS ? params.clients : AMPLE_PLAYERS,
        .bytes_per_second =
            params.bytes_per_second ? params.bytes_per_second : AMPLE_BYTES_PER_SECOND,
        .view_radius = params.view_radius,
    };
    tw_session_configure(world, &options);

    if (params.erratic)
        tw_system_add(world, veer, .terms = TW_TERMS(TW_WRITE(Heading)));
    else
        tw_system_add(world, steer, .terms = TW_TERMS(TW_WRITE(Gait), TW_MAY_READ(Steering)));
    tw_system_add(world, walk,
                  .terms = TW_TERMS(TW_WRITE(Position), TW_WRITE(Heading), TW_READ(Gait)));
    tw_system_add(world, change_health, .terms = TW_TERMS(TW_WRITE(Health)));
    tw_system_add(world, fly, .terms = TW_TERMS(TW_WRITE(Position), TW_WRITE(Flight)));
    if (params.churn)
        tw_system_add(world, churn);
    if (params.bodies)
        bodies_add_systems(world);
}

static void restore(tw_world *world)
{
    const scene params = *tw_singleton(world, scene);
    if (params.bodies)
        bodies_spawn(world, &params);
}

static void start(tw_world *world)
{
    scene params;
    if (!read_settings(world, &params))
        return;
    tw_spawn(world, { &scene_component, &params });
    for (uint32_t i = 0; i < params.wanderers; i++)
        spawn_wanderer(world, params.side);
    for (uint32_t i = 0; i < params.props; i++)
        spawn_prop(world, 0, params.side);
    for (uint32_t i = 0; i < params.bullets; i++)
        spawn_bullet(world, &params);
    for (uint32_t i = 0; i < params.sleepers; i++)
        spawn_prop(world, params.side + SCENE_SLEEPER_GAP, params.sleeper_side);
    restore(world);
}

static void join(tw_world *world, tw_entity player)
{
    const scene params = *tw_singleton(world, scene);
    if (params.bodies)
        tw_set(world, player, Kind, KIND_AVATAR);
    else
        make_walker(world, player, KIND_AVATAR, params.side);
}

static const tw_component *const components[] = {
    &Position_component,   &Heading_component,   &Health_component,
    &Kind_component,       &Place_component,     &FinePlace_component,
    &Aim_component,        &Rotation_component,  &Steering_component,
    &Gait_component,       &Flight_component,    &scene_component,
    &Simulation_component, &BodyIndex_component, NULL,
};
static const char *const settings[] = { "scene=plaza", "scale=1", "rate=0", NULL };

TW_GAME(.name = "scenes", .components = components, .position = &Position_component,
        .input = &Steering_component, .settings = settings, .setup = setup, .start = start,
        .restore = restore, .stop = bodies_free, .join = join);
