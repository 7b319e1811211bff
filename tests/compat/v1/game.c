#include "mine.h"

#include <string.h>
#include <tickwire/game.h>

typedef struct Tally {
    uint32_t ores;
} Tally;

static const tw_component Tally_component = { TW_OPAQUE(Tally), .transient = true };
static const tw_relation Digs = { TW_RELATION(Digs), .exclusive = true };

static void move(tw_chunk *chunk)
{
    Place *at = tw_write(chunk, Place);
    const Stick *stick = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count; i++)
        walk(&at[i], &stick[i], chunk->dt);
}

/* So that every tick has something to send. */
static void tremble(tw_chunk *chunk)
{
    Place *at = tw_write(chunk, Place);
    for (uint32_t i = 0; i < chunk->count; i++)
        at[i].z = (float)(tw_world_tick(chunk->world) % 2);
}

static void count_ore(const tw_notice *notice)
{
    tw_singleton_mut(notice->world, Tally)->ores++;
}

static void count_diggers(tw_chunk *chunk)
{
    *(uint32_t *)chunk->context += chunk->count;
}

static void setup(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .tick_rate = 40, .view_radius = 20 });
    tw_system_add(world, tremble, .terms = TW_TERMS(TW_WRITE(Place), TW_HAS(Kit)), .after = "move");
    tw_system_add(world, move, .terms = TW_TERMS(TW_WRITE(Place), TW_READ(Stick)),
                  .parallel = true);
    tw_observe(world, .component = &Ore_component, .on_add = count_ore);
}

static void restore(tw_world *world)
{
    tw_spawn(world, TW_WITH(Tally, tw_count(world, Ore)));
}

static void start(tw_world *world)
{
    restore(world);
    tw_spawn(world, TW_WITH(Place, 4, 1, 0), TW_WITH_TAG(Ore));
    tw_spawn(world, TW_WITH(Place, 500, 0, 0), TW_WITH_TAG(Ore));
    tw_spawn(world, TW_WITH(Place, 0, 9, 0), TW_WITH_TAG(Ore), TW_WITH(tw_only_teams, 2));
    tw_spawn(world, TW_WITH(Place, 0, 900, 0), TW_WITH_TAG(Ore),
             TW_WITH(tw_visibility, .scope = TW_ALWAYS));
}

static void stop(tw_world *world)
{
    tw_log(world, "the mine is shut");
}

static const char *admit(tw_world *world, const tw_player *who)
{
    (void)world;
    return strcmp(who->name, "ada") == 0 ? NULL : "only ada digs here";
}

static void join(tw_world *world, tw_entity player)
{
    tw_add(world, player, Place);
    tw_get_mut(world, player, tw_view)->teams = 1;
    tw_entity kit = tw_spawn(world, TW_WITH_TAG(Place), TW_WITH(tw_owner, player),
                             TW_WITH(Kit, .low = INT64_MIN, .high = UINT64_MAX, .exact = 0.1,
                                     .angle = 2, .turn = { 0.6F, 0, 0, 0.8F }, .holder = player,
                                     .label = "Grüße", .slots = { [2] = { 700, true } }));
    tw_set_parent(world, kit, player);
    uint64_t pin = (uint64_t)tw_setting_number(world, "pin", 0, 9999);
    tw_entity_set_field(world, kit, "Kit.pin", &(tw_value){ .type = TW_U64, .as.natural = pin });
}

/* Answers with a decimal digit for each thing that it finds out. */
static void event(tw_world *world, const tw_event *heard)
{
    tw_entity player = heard->player;
    tw_hit ore, seen;
    if (strcmp(tw_event_as(heard, Note)->text, "dig") != 0 ||
        !tw_spatial_search(world, &ore, 1, .at = { WALL }, .with = &Ore_component,
                           .shape = TW_NEAREST)) {
        tw_kick(world, player, "the shift is over");
        return;
    }
    tw_pair_add(world, player, &Digs, ore.entity);
    uint32_t diggers = 0;
    tw_each(world, .terms = TW_TERMS(TW_PAIR(&Digs)), .run = count_diggers, .context = &diggers,
            .target = ore.entity);
    uint32_t near = tw_rewind_search(world, player, &seen, 1, .radius = 10);
    bool connected = tw_player_connection(world, player)->bytes_per_second > 0;
    tw_send(world, player, Note, "dug",
            1000 * tw_singleton(world, Tally)->ores + 100 * near + 10 * diggers + connected);
    tw_despawn(world, ore.entity);
}

TW_GAME(.name = "mine", .components = TW_COMPONENTS(MINE_COMPONENTS, &Tally_component),
        .relations = TW_RELATIONS(&Digs), .position = &Place_component, .input = &Stick_component,
        .server_events = TW_COMPONENTS(&Note_component),
        .client_events = TW_COMPONENTS(&Note_component), .settings = TW_SETTINGS("pin=1234"),
        .setup = setup, .start = start, .restore = restore, .stop = stop, .admit = admit,
        .join = join, .event = event);
