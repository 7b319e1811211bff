// A game in C++ that uses every macro which takes values, options or a list.
#include "tests/cxx/shared.h"

static void roll(tw_chunk *chunk)
{
    Position *at = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++)
        at[i].y = 2;
}

static void count_ball(const tw_notice *notice)
{
    tw_set(notice->world, notice->entity, Count, .n = tw_count(notice->world, Ball));
}

static void setup(tw_world *world)
{
    tw_system_add(world, roll, .terms = TW_TERMS(TW_WRITE(Position), TW_HAS(Ball)), .every = 2);
    tw_observe(world, .component = &Ball_component, .on_add = count_ball);
}

static void join(tw_world *world, tw_entity player)
{
    float x = static_cast<float>(tw_setting_number(world, "x", 0, 9));
    tw_entity ball = tw_spawn(world, TW_WITH(Position, .x = x), TW_WITH_TAG(Ball));
    tw_pair_add(world, player, &Chases, ball);
}

static void event(tw_world *world, const tw_event *asked)
{
    tw_hit hit;
    uint32_t chasers = 0;
    tw_each(
        world, .terms = TW_TERMS(TW_PAIR(&Chases)),
        .run = [](tw_chunk *chunk) { *static_cast<uint32_t *>(chunk->context) += chunk->count; },
        .context = &chasers);
    uint32_t near = tw_spatial_search(world, &hit, 1, .at = { 7, 2 }, .radius = 1) +
                    tw_rewind_search(world, asked->player, &hit, 1, .at = { 7, 2 }, .radius = 1);
    tw_send(world, asked->player, Count, .n = tw_event_as(asked, Count)->n);
    tw_send_all(world, Count, chasers);
    tw_send_seen(world, hit.entity, Count, near);
}

TW_GAME(.name = "plus",
        .components = TW_COMPONENTS(&Position_component, &Count_component, &Ball_component),
        .relations = TW_RELATIONS(&Chases), .position = &Position_component,
        .server_events = TW_COMPONENTS(&Count_component),
        .client_events = TW_COMPONENTS(&Count_component), .settings = TW_SETTINGS("x=7"),
        .setup = setup, .join = join, .event = event);

bool ask_from_cxx(tw_client *client, uint32_t n)
{
    return tw_client_send(client, Count, .n = n);
}
