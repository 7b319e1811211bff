#include "tests/fuzz/fuzz_rig.h"

#include "protocol/wire/wire.h"
#include "tests/fuzz/target.h"

rig_options fuzz_rig_options(bool with_poster)
{
    /* Slow, so that the first audit comes within a few ticks. */
    static const char *const settings[] = { "poster=1", "rate=10", NULL };
    return (
        rig_options){ .game = tw_game_description, .settings = settings + !with_poster, .seed = 1 };
}

rig_options fuzz_rig_options_with_characters(void)
{
    static const tw_component *const character[] = { &Npc_component, &Route_component, NULL };
    rig_options options = fuzz_rig_options(true);
    options.game.character = character;
    options.name = "default";
    return options;
}

rig *fuzz_rig_open(bool with_poster)
{
    rig_options options = fuzz_rig_options(with_poster);
    rig *created = rig_create(&options, &(error){ 0 });
    REQUIRE(created);
    return created;
}

rig_client_options fuzz_rig_player(const char *id)
{
    static const tw_component *const known[] = { &Spot_component,     &Npc_component,
                                                 &Input_component,    &Shout_component,
                                                 &OldRoute_component, NULL };
    return (rig_client_options){ .client = { .name = id, .components = known, .verify = true },
                                 .max_packet_size = WIRE_MIN_PACKET,
                                 .id = id,
                                 .frame = fuzz_rig_play };
}

void fuzz_rig_play(void *unused, tw_client *client)
{
    (void)unused;
    for (const tw_step *step; (step = tw_client_next_step(client));) {
        Spot *position = tw_client_predicted(client, step->entity, Spot);
        if (position && step->input)
            fuzz_game_walk(position, step->input, step->dt);
    }
    uint64_t tick = tw_client_get_status(client)->tick;
    Input input = { .x = tick % 8 < 4 ? 1 : -0.5F,
                    .y = 0.25F,
                    .gaze = (double)(tick % 3),
                    .trick = (int16_t)(tick % 9),
                    .whip = tick % 4 == 0,
                    .lean.w = 1 };
    tw_client_send_input(client, &Input_component, &input);
    if (tick % 6 == 0)
        tw_client_send(client, Shout, .words = "olé", .mood = -2, .volume = 0.5F, .twice = true);
    if (tick % 6 == 3)
        tw_client_send(client, OldRoute, .legs = { { { 1, 2 } } }, .leg_count = 1, .price = 2.5F);
    if (tick % 4 == 1)
        tw_client_request(client, Shout, .words = "why", .mood = 1, .twice = tick % 8 == 1);
    tw_client_spawn(client, (uint32_t)(tick / 4 % 3), TW_WITH(Spot, .x = 1), TW_WITH_TAG(Npc));
}
