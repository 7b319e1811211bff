#include "tests/play/message_game.h"

TestSuite(spawn, .fini = messages_close);

enum { FRAME_RATE = 120 };

static message_player *ann;

static void play(link_conditions link, uint32_t mode, uint64_t seed)
{
    messages_open((tw_session_options){ 0 }, seed);
    ann = messages_join((rig_client_options){ .link = link, .frame_rate = FRAME_RATE, .id = "ann" },
                        mode | TW_PREDICT);
    run_seconds(2);
}

static tw_column bullets(const message_player *self)
{
    tw_column all;
    cr_assert(tw_client_column(self->client, &Target_component, &all));
    return all;
}

static void fire_once(void)
{
    ann->stick.fire = true;
    rig_step(server.rig);
    ann->stick.fire = false;
}

static ARRAY(float) path;

static void trace_bullet(message_player *self)
{
    tw_column all = bullets(self);
    cr_assert(all.count == 1 || (all.count == 0 && path.count == 0), "%u bullets", all.count);
    if (all.count)
        cr_assert(array_push(&path, tw_client_get(self->client, all.entities[0], Position)->x));
}

Test(spawn, one_bullet_is_drawn_at_once_and_flies_on_smoothly_as_the_servers)
{
    play(CLEAN_LINK, TW_INTERPOLATE, 1);
    ann->each_frame = trace_bullet;
    fire_once();
    rig_step(server.rig);
    cr_assert(bullets(ann).count == 1 && tw_count(server.world, Target) == 0);
    tw_entity stand_in = bullets(ann).entities[0];
    cr_assert(tw_client_owns(ann->client, stand_in));
    run_seconds(2);

    const kept_change *confirmed = nth_kept(ann, TW_CONFIRMED, 0);
    cr_assert(ann->kept.count == 1 && confirmed->change.entity == stand_in);
    cr_assert(confirmed->number == tw_single(server.world, Target));
    cr_assert(confirmed->number == bullets(ann).entities[0]);
    for (uint32_t i = 1; i < path.count; i++) {
        float moved = path.items[i] - path.items[i - 1];
        cr_assert(moved > -0.02 && moved < 1.3 * BULLET_SPEED / FRAME_RATE, "%g at %u", moved, i);
    }
    cr_assert_gt(path.items[path.count - 1], 50);
    cr_assert_eq(tw_client_get_status(ann->client)->corrections, 0);
    array_free(&path);
}

Test(spawn, one_that_the_server_never_makes_is_withdrawn)
{
    play(CLEAN_LINK, TW_INTERPOLATE, 1);
    rules.is_jammed = true;
    fire_once();
    run_seconds(0.3);
    cr_assert_eq(bullets(ann).count, 1);
    run_seconds(0.4);
    cr_assert(bullets(ann).count == 0 && ann->kept.count == 1 && nth_kept(ann, TW_WITHDRAWN, 0));
}

Test(spawn, another_players_entity_with_the_same_key_is_no_match)
{
    play(CLEAN_LINK, 0, 1);
    message_player *bob = messages_join((rig_client_options){ 0 }, 0);
    cr_assert(tw_client_spawn(ann->client, 9, TW_WITH_TAG(Target)));
    tw_spawn(server.world, TW_WITH(tw_spawn_key, bob->player, 9));
    tw_spawn(server.world, TW_WITH(tw_spawn_key, ann->player, 8));
    run_seconds(1);
    cr_assert(ann->kept.count == 1 && nth_kept(ann, TW_WITHDRAWN, 0));
}

Test(spawn, a_resume_withdraws_those_that_wait)
{
    play(CLEAN_LINK, TW_INTERPOLATE, 1);
    fire_once();
    rig_step(server.rig);
    rig_lose(ann->connection);
    rig_resume(ann->connection);
    run_seconds(1);
    cr_assert_eq(count_kept(ann, TW_WITHDRAWN), 1);
    cr_assert_eq(bullets(ann).count, tw_count(server.world, Target));
}

Test(spawn, on_bad_links_nearly_every_shot_is_confirmed_once_and_none_is_left)
{
    for (uint64_t seed = 1; seed <= 8; seed++, messages_close()) {
        link_conditions link = BAD_LINK;
        link.loss = 0.03 * (double)seed;
        play(link, seed % 2, seed);
        rules.bullet_ticks = 20;
        for (int tick = 0; tick < 15 * TICK_RATE; tick++, rig_step(server.rig))
            ann->stick.fire ^= tw_random_below(server.world, 8) == 0;
        ann->stick.fire = false;
        run_seconds(3);
        uint32_t shots = tw_get(server.world, ann->player, Gun)->shots;
        uint32_t confirmed = count_kept(ann, TW_CONFIRMED);
        cr_assert(shots > 20 && confirmed <= shots && confirmed + 2 >= shots, "%u of %u", confirmed,
                  shots);
        cr_assert(count_kept(ann, TW_WITHDRAWN) <= 2 && bullets(ann).count == 0);
    }
}

Test(spawn, limits_and_misuse_give_specific_errors)
{
    play(CLEAN_LINK, 0, 1);
    tw_client *client = ann->client;
    cr_assert_not(tw_client_spawn(client, 1, TW_WITH(Note, .number = 0)));
    cr_assert(strstr(tw_client_error(client), "Note is not among the synced components"));
    cr_assert_not(tw_client_predict_spawn(client, 1, NULL));
    tw_entity first = tw_client_spawn(client, 0, TW_WITH(tw_profile, .name = "ghost"));
    for (uint32_t key = 1; key < 128; key++)
        cr_assert_gt(tw_client_spawn(client, key, TW_WITH_TAG(Position)), first);
    cr_assert_eq(tw_client_spawn(client, 0, TW_WITH_TAG(Target)), first);
    cr_assert_not(tw_client_spawn(client, 128, TW_WITH_TAG(Target)));
    cr_assert_str_eq(tw_client_error(client), "128 predicted spawns are waiting already");
    rig_step(server.rig);
    cr_assert_str_eq(tw_client_get(client, first, tw_profile)->name, "ghost");
    tw_client_set_mode(client, 0);
    cr_assert_not(tw_client_spawn(client, 0, TW_WITH_TAG(Target)));
    cr_assert_str_eq(tw_client_error(client), "predicting a spawn needs TW_PREDICT");
    messages_close();

    server_open((tw_session_options){ 0 });
    client = join_player((rig_client_options){ 0 }, TW_PREDICT)->client;
    cr_assert_not(tw_client_spawn(client, 0, TW_WITH_TAG(Position)));
    cr_assert(strstr(tw_client_error(client), "the game has no tw_spawn_key"));
}
