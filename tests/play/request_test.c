#include "tests/play/message_game.h"

#include "server/session/session.h"

TestSuite(request, .fini = messages_close);

static message_player *ann;
static uint64_t held[300];
static uint32_t held_count;

static void hold(const tw_event *received)
{
    held[held_count++] = received->request;
}

static void play(link_conditions link)
{
    messages_open((tw_session_options){ 0 }, 1);
    rules.on_event = hold;
    ann = messages_join((rig_client_options){ .link = link, .id = "ann" }, TW_INTERPOLATE);
}

static uint32_t ask(void)
{
    uint32_t number = tw_client_request(ann->client, Note, .number = 0);
    cr_assert(number, "%s", tw_client_error(ann->client));
    run_seconds(0.5);
    return number;
}

Test(request, each_kind_of_answer_names_its_request_and_keeps_its_place_among_events)
{
    play(CLEAN_LINK);
    uint32_t first = ask(), second = ask(), third = ask();
    cr_assert(tw_request_refuse(server.world, held[2], "too\npoor"));
    tw_send_all(server.world, Note, .number = 5);
    cr_assert(tw_answer(server.world, held[0], Note, .number = 42));
    cr_assert(tw_request_answer(server.world, held[1], NULL, NULL));
    cr_assert_not(tw_answer(server.world, held[0], Note, .number = 43));
    cr_assert_not(tw_request_refuse(server.world, 0, NULL));
    cr_assert_null(tw_world_error(server.world));
    run_seconds(35);

    const kept_change *kept = ann->kept.items;
    cr_assert_eq(ann->kept.count, 4);
    cr_assert(kept[0].change.kind == TW_REFUSED && kept[0].change.request == third);
    cr_assert_str_eq(kept[0].text, "too?poor");
    cr_assert(kept[1].change.kind == TW_EVENT && kept[1].change.request == 0);
    cr_assert(kept[2].change.kind == TW_ANSWERED && kept[2].change.request == first);
    cr_assert_eq(kept[2].number, 42);
    cr_assert(kept[3].change.request == second && !kept[3].change.component);
}

Test(request, one_that_is_not_answered_fails_after_a_minute)
{
    play(CLEAN_LINK);
    ask();
    run_seconds(59);
    cr_assert_eq(ann->kept.count, 0);
    run_seconds(1);
    cr_assert_str_eq(nth_kept(ann, TW_UNANSWERED, 0)->text,
                     "the game did not answer within 60 seconds");
    cr_assert_not(tw_request_answer(server.world, held[0], NULL, NULL));
}

Test(request, a_tick_is_no_request)
{
    play(CLEAN_LINK);
    ask();
    cr_assert_not(tw_request_answer(server.world, tw_world_tick(server.world), NULL, NULL));
    cr_assert(strstr(tw_world_error(server.world), "is not a request"));
    cr_assert_not(tw_request_refuse(server.world, 77, NULL));
    cr_assert(strstr(tw_world_error(server.world), "77 is not a request"));
}

Test(request, it_outlasts_a_reload_unless_that_changes_the_schema)
{
    play(CLEAN_LINK);
    ask();
    uint32_t second = ask();
    messages_reload((tw_session_options){ 0 });
    cr_assert(tw_answer(server.world, held[0], Note, .number = 1));
    run_seconds(1);
    cr_assert_eq(nth_kept(ann, TW_ANSWERED, 0)->number, 1);

    messages_reload((tw_session_options){ .tick_rate = 20 });
    cr_assert_not(tw_answer(server.world, held[1], Note, .number = 2));
    run_seconds(35);
    cr_assert(ann->kept.count == 2 && nth_kept(ann, TW_UNANSWERED, 0)->change.request == second);
}

Test(request, closing_ends_it_and_a_new_login_gets_no_answer_of_the_old)
{
    play((link_conditions){ 0 });
    ask();
    ask();
    message_player *old = ann;
    rig_lose(old->connection);
    cr_assert(tw_answer(server.world, held[0], Note, .number = 1));
    ann = messages_join((rig_client_options){ .id = "ann" }, 0);
    ask();
    cr_assert_not(tw_answer(server.world, held[1], Note, .number = 2));
    rig_resume(old->connection);
    run_seconds(1);
    take_changes(old);
    cr_assert(rig_state(old->connection) == TW_CLOSED && count_kept(old, TW_UNANSWERED) == 2);
    cr_assert(rig_state(ann->connection) == TW_CONNECTED && ann->kept.count == 0);
}

Test(request, an_answer_arrives_before_a_kick)
{
    play(CLEAN_LINK);
    ask();
    tw_request_refuse(server.world, held[0], "cheat");
    tw_kick(server.world, ann->player, "bye");
    run_seconds(1);
    take_changes(ann);
    cr_assert(ann->kept.count == 1 && count_kept(ann, TW_REFUSED) == 1);
}

Test(request, limits_and_misuse_give_specific_errors)
{
    play(CLEAN_LINK);
    cr_assert(tw_client_send(ann->client, Note, .number = 0));
    cr_assert(session_raise_event(rig_session(server.rig), &Note_component, &(Note){ 0 }));
    for (int i = 0; i < 256; i++, rig_step(server.rig))
        cr_assert(tw_client_request(ann->client, Note, .number = 0));
    cr_assert(held[0] == 0 && held[1] == 0 && held[2] != 0 && held[2] < 1ULL << 53);
    cr_assert_not(tw_client_request(ann->client, Note, .number = 0));
    cr_assert_str_eq(tw_client_error(ann->client), "256 requests are waiting for answers already");
    cr_assert_not(tw_answer(server.world, held[2], Position, 0));
    cr_assert(strstr(tw_world_error(server.world), "not among the game's server_events"));
    cr_assert(tw_request_refuse(server.world, held[2], NULL));

    ann = messages_join((rig_client_options){ .without_features = FEATURES_ALL }, 0);
    cr_assert_not(tw_client_request(ann->client, Note, .number = 0));
    cr_assert_str_eq(tw_client_error(ann->client), "the server is too old to answer requests");
}

/* By the number in the request's Note: its id in the game, and whether the game has answered. */
enum { RANDOM_REQUESTS = 150 };
static uint64_t ids[RANDOM_REQUESTS];
static bool answered[RANDOM_REQUESTS];

static void hold_by_number(const tw_event *received)
{
    uint32_t number = tw_event_as(received, Note)->number;
    cr_assert_eq(ids[number], 0, "the game got a request twice");
    ids[number] = received->request;
}

static void disturb_and_answer(void)
{
    uint32_t roll = tw_random_below(server.world, 150);
    if (roll == 0)
        rig_lose(ann->connection);
    else if (roll < 10 && rig_state(ann->connection) == TW_RESUMING)
        rig_resume(ann->connection);
    else if (roll == 10)
        messages_reload((tw_session_options){ 0 });
    uint32_t number = tw_random_below(server.world, RANDOM_REQUESTS);
    answered[number] |= tw_answer(server.world, ids[number], Note, .number = number);
    rig_step(server.rig);
}

Test(request, each_ends_once_as_the_game_ended_it_across_losses_resumes_and_reloads)
{
    for (uint64_t seed = 1; seed <= 6; seed++, messages_close()) {
        messages_open((tw_session_options){ 0 }, seed);
        rules.on_event = hold_by_number;
        memset(ids, 0, sizeof ids);
        memset(answered, 0, sizeof answered);
        ann = messages_join((rig_client_options){ .link = BAD_LINK, .id = "ann" }, seed % 2);
        for (uint32_t i = 0; i < 4 * RANDOM_REQUESTS; i++, disturb_and_answer())
            if (i % 4 == 0)
                cr_assert_eq(tw_client_request(ann->client, Note, .number = i / 4), i / 4 + 1);
        rig_resume(ann->connection);
        run_seconds(63);

        cr_assert_eq(ann->kept.count, RANDOM_REQUESTS, "seed %d", (int)seed);
        cr_assert(count_kept(ann, TW_ANSWERED) > 20 && count_kept(ann, TW_UNANSWERED) > 20);
        for (const kept_change *each = ann->kept.items; ann->kept.count--; each++) {
            uint32_t number = each->change.request - 1;
            cr_assert(ids[number]);
            ids[number] = 0;
            cr_assert_eq(each->change.kind, answered[number] ? TW_ANSWERED : TW_UNANSWERED);
            cr_assert_eq(each->number, answered[number] ? number : 0);
        }
    }
}
