/* Wrong calls of the client library fail with an error, and leave the client as it was. */
#include "tests/play/latency_game.h"

#include <string.h>

TestSuite(misuse, .fini = server_close);

#define EXPECT_ERROR(call, words)                                                         \
    do {                                                                                  \
        cr_assert_not(call);                                                              \
        cr_assert(strstr(tw_client_error(client), words), "%s", tw_client_error(client)); \
    } while (0)

static test_player *play(void)
{
    server_open((tw_session_options){ 0 });
    test_player *ann = join_player((rig_client_options){ 0 }, TW_INTERPOLATE | TW_PREDICT);
    run_seconds(1);
    return ann;
}

static void expect_unharmed(test_player *ann)
{
    ann->stick.x = 1;
    run_seconds(1);
    cr_assert_gt(tw_get(server.world, ann->player, Position)->x, 1);
}

Test(misuse, a_null_pointer_is_named)
{
    test_player *ann = play();
    tw_client *client = ann->client;
    EXPECT_ERROR(tw_client_send_input(client, &Stick_component, NULL),
                 "no data was given for Stick");
    EXPECT_ERROR(tw_client_send_event(client, &Note_component, NULL), "no data was given for Note");
    EXPECT_ERROR(tw_client_column(client, &Position_component, NULL), "no column was given");
    EXPECT_ERROR(tw_client_column(client, NULL, NULL), "no column was given");
    EXPECT_ERROR(tw_client_read_newest(client, ann->player, &Position_component, NULL),
                 "no value was given");
    EXPECT_ERROR(tw_client_component_named(client, NULL), "no name was given");
    EXPECT_ERROR(tw_client_event_named(client, NULL), "no name was given");
    EXPECT_ERROR(tw_client_bytes_of(client, NULL), "no name was given");
    expect_unharmed(ann);
}

static void expect_all_to_refuse(tw_client *client, tw_entity entity, const tw_component *wrong,
                                 const char *words)
{
    Note data = { 0 };
    EXPECT_ERROR(tw_client_send_input(client, wrong, &data), words);
    EXPECT_ERROR(tw_client_send_event(client, wrong, &data), words);
    EXPECT_ERROR(tw_client_get_component(client, entity, wrong), words);
    EXPECT_ERROR(tw_client_read_newest(client, entity, wrong, &data), words);
    EXPECT_ERROR(tw_client_predicted_component(client, entity, wrong), words);
}

Test(misuse, a_wrong_description_is_named)
{
    test_player *ann = play();
    expect_all_to_refuse(ann->client, ann->player, NULL, "no component was given");
    expect_all_to_refuse(ann->client, ann->player, &(tw_component){ 0 }, "has no name");
    expect_all_to_refuse(ann->client, ann->player, &Drift_component, "Drift is not");
    expect_unharmed(ann);
}

Test(misuse, an_entity_that_does_not_exist_is_absent)
{
    tw_client *client = play()->client;
    for (tw_entity entity = UINT64_MAX; entity != 1; entity++) {
        cr_assert_not(tw_client_get(client, entity, Position) || tw_client_owns(client, entity) ||
                      tw_client_parent(client, entity) ||
                      tw_client_predicted(client, entity, Position));
        cr_assert_not(tw_client_read_newest(client, entity, &Position_component, &(Position){ 0 }));
    }
    cr_assert_null(tw_client_component_at(client, UINT32_MAX));
}

Test(misuse, a_null_client_is_named)
{
    tw_client *client = NULL;
    expect_all_to_refuse(client, 1, &Position_component, "the client is NULL");
    tw_column all = { .count = 1 };
    cr_assert_not(tw_client_column(client, NULL, &all) || all.count);
    tw_client_set_mode(client, TW_PREDICT);
    cr_assert_not(tw_client_parent(client, 1) || tw_client_owns(client, 1) ||
                  tw_client_component_named(client, "Position") ||
                  tw_client_component_at(client, 0) || tw_client_event_named(client, "Note") ||
                  tw_client_bytes_of(client, "Position") || tw_client_next_change(client) ||
                  tw_client_next_step(client) || tw_client_get_status(client));
}
