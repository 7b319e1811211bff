/* An example game survives whatever an operator does to its world while players play. This file is
 * linked with each example, and knows it only through its descriptions. */
#include "common/base/random.h"
#include "server/ecs/host.h"
#include "server/session/session.h"
#include "tests/examples/example.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

enum { PLAYERS = 2, MAX_KINDS = 16, MAX_VALUE_BYTES = 256 };

static const tw_game *game;
static rig *server;
static tw_world *world;
static rig_client *clients[PLAYERS];
static uint64_t random_state;

static uint32_t below(uint32_t count)
{
    return random_below(&random_state, count);
}

/* Playing. */

/* Bytes of 0 and 1 are valid in a field of any type, and press about half of the buttons. */
static void press_buttons(tw_client *client)
{
    alignas(max_align_t) uint8_t value[MAX_VALUE_BYTES] = { 0 };
    for (const tw_component *const *kind = game->client_events; kind && *kind; kind++) {
        cr_assert_leq((*kind)->size, sizeof value);
        tw_client_send_event(client, *kind, value);
    }
    for (uint32_t i = 0; i < game->input->size; i++)
        value[i] = (uint8_t)below(2);
    tw_client_send_input(client, game->input, value);
}

static void play(uint32_t ticks)
{
    uint64_t end = tw_world_tick(world) + ticks;
    while (ticks--) {
        for (int i = 0; i < PLAYERS; i++)
            if (rig_state(clients[i]) == TW_CONNECTED)
                press_buttons(rig_mirror(clients[i]));
        rig_step(server);
    }
    cr_assert_eq(tw_world_tick(world), end);
}

static rig_client *join(int number)
{
    const tw_component *const components[] = { game->input,
                                               game->client_events ? *game->client_events : NULL,
                                               NULL };
    rig_client *client =
        rig_join(server, &(rig_client_options){ .client.components = components,
                                                .id = (char[]){ (char)('a' + number), '\0' } });
    cr_assert(rig_await_welcome(client), "%s", tw_client_error(rig_mirror(client)));
    return client;
}

static void open_game(uint64_t seed)
{
    server = example_open(seed, &game);
    world = rig_world(server);
    random_state = seed;
    for (int i = 0; i < PLAYERS; i++)
        clients[i] = join(i);
    play(8);
}

/* Editing. */

/* Rules act on what is near, so this brings the others to the entity. */
static void gather_at(tw_entity centre)
{
    alignas(max_align_t) uint8_t position[MAX_VALUE_BYTES];
    if (!tw_component_has(world, centre, game->position))
        return;
    memcpy(position, tw_component_get(world, centre, game->position), game->position->size);
    for (uint32_t i = 0; i < ecs_index_bound(world); i++)
        if (tw_component_has(world, ecs_entity_at(world, i), game->position))
            tw_component_set(world, ecs_entity_at(world, i), game->position, position);
}

static void toggle(tw_entity entity, const tw_component *component)
{
    if (tw_component_has(world, entity, component))
        tw_component_remove(world, entity, component);
    else
        tw_component_add(world, entity, component);
}

/* A live entity, one that is dead, or zero. */
static tw_entity any_id(void)
{
    tw_entity entity = ecs_entity_at(world, below(ecs_index_bound(world)));
    return below(4) ? entity : entity + (UINT64_C(1) << 32);
}

/* As the admin API does, this leaves out NaN, and what the field's type cannot hold. */
static void write_extreme(tw_entity entity, const tw_component *component)
{
    static const double numbers[] = { 0,         1,          -1,           INT8_MIN, UINT8_MAX,
                                      INT32_MIN, UINT32_MAX, FLT_TRUE_MIN, FLT_MAX,  -FLT_MAX,
                                      DBL_MAX,   INFINITY,   -INFINITY };
    if (!component->field_count || !tw_component_add(world, entity, component))
        return;
    const tw_value values[] = {
        { TW_F64, .as.number = numbers[below(COUNT_OF(numbers))] },
        { TW_U64, .as.natural = below(2) ? any_id() : UINT64_MAX },
        { TW_BOOL, .as.boolean = true },
        { TW_STRING, .as.text = below(2) ? "" : "a" },
    };
    char path[2 * TW_MAX_NAME + 2];
    snprintf(path, sizeof path, "%s.%s", component->name,
             component->fields[below(component->field_count)].name);
    for (uint32_t i = 0, first = below(2); i < COUNT_OF(values); i++)
        if (tw_entity_set_field(world, entity, path, &values[(first + i) % COUNT_OF(values)]))
            return;
}

static void edit_at_random(void)
{
    tw_entity entity = below(3) ? any_id() : rig_player(clients[below(PLAYERS)]);
    const tw_component *component = ecs_component_at(world, below(ecs_component_count(world)));
    uint32_t choice = below(20);
    if (!tw_alive(world, entity))
        tw_spawn(world, { component, NULL });
    else if (choice == 0)
        tw_despawn(world, entity);
    else if (choice == 1)
        tw_set_parent(world, entity, any_id());
    else if (choice < 4)
        gather_at(entity);
    else if (choice < 12)
        toggle(entity, component);
    else
        write_extreme(entity, component);
}

/* One entity for each set of components. */
static uint32_t list_kinds(tw_entity kinds[MAX_KINDS])
{
    uint64_t sets[MAX_KINDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < ecs_index_bound(world); i++) {
        tw_entity entity = ecs_entity_at(world, i);
        uint64_t set = 0;
        for (uint32_t number = 0; number < ecs_component_count(world); number++)
            set |= (uint64_t)(ecs_get(world, entity, number) != NULL) << number;
        bool is_new = entity;
        for (uint32_t n = 0; n < count; n++)
            is_new &= sets[n] != set;
        if (is_new) {
            cr_assert_lt(count, MAX_KINDS);
            sets[count] = set;
            kinds[count++] = entity;
        }
    }
    return count;
}

Test(edits, any_component_may_be_added_to_or_taken_from_any_kind_of_entity)
{
    enum { SEED = 1 };
    tw_entity kinds[MAX_KINDS];
    open_game(SEED);
    uint32_t kind_count = list_kinds(kinds), component_count = ecs_component_count(world);
    example_close(server);
    cr_assert(kind_count);
    for (uint32_t kind = 0; kind < kind_count; kind++)
        for (uint32_t number = 0; number < component_count; number++) {
            open_game(SEED);
            toggle(kinds[kind], ecs_component_at(world, number));
            gather_at(kinds[kind]);
            play(16);
            example_close(server);
        }
}

Test(edits, extreme_values_dead_ids_and_despawns_may_pile_up)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        open_game(seed);
        for (int round = 0; round < 150; round++) {
            for (int i = 0; i < 3; i++)
                edit_at_random();
            play(1);
            for (int i = 0; i < PLAYERS; i++)
                if (rig_state(clients[i]) == TW_CLOSED)
                    clients[i] = join(i);
        }
        example_close(server);
    }
}
