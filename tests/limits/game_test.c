/* The limits on what a game declares and does. A game that is allowed must also reach a client. */
#include "tests/limits/edge.h"
#include "tests/sim/rig.h"

#include <stdio.h>

static bool plays(rig_options options, error *refusal)
{
    rig *host = rig_create(&options, refusal);
    if (!host)
        return false;
    rig_client *client = rig_join(host, &(rig_client_options){ 0 });
    rig_run(host, 4);
    cr_expect_eq(rig_state(client), TW_CONNECTED, "%s", tw_client_error(rig_mirror(client)));
    rig_destroy(host);
    return true;
}

/* The last has `last_size` bytes. */
static const tw_component **byte_components(uint32_t count, uint32_t size, uint32_t last_size)
{
    static const tw_component *list[300];
    for (uint32_t i = 0; i < count; i++)
        list[i] = byte_component(i, i + 1 < count ? size : last_size);
    list[count] = NULL;
    return list;
}

static bool synced_bytes_in_all(uint32_t size, error *refusal)
{
    enum { EACH = 16000 };
    return plays(
        (rig_options){ .game.components = byte_components(size / EACH + 1, EACH, size % EACH) },
        refusal);
}

/* Each field has a byte, and the longest name. */
static bool schema_of_wide_components(uint32_t count, error *refusal)
{
    enum { FIELDS = 100 };
    static char names[FIELDS][TW_MAX_NAME + 1];
    static tw_field fields[FIELDS];
    for (uint32_t i = 0; i < FIELDS; i++) {
        snprintf(names[i], sizeof names[i], "f%062u", i);
        fields[i] = (tw_field){ names[i], .type = TW_U8, .offset = i, .size = 1 };
    }
    const tw_component **list = byte_components(count, FIELDS, FIELDS);
    for (uint32_t i = 0; i < count; i++) {
        tw_component *wide = byte_component(i, FIELDS);
        wide->fields = fields;
        wide->field_count = FIELDS;
    }
    return plays((rig_options){ .game.components = list }, refusal);
}

static bool predicted_of(uint32_t count, error *refusal)
{
    const tw_component **list = byte_components(count, 1, 1);
    for (uint32_t i = 0; i < count; i++)
        byte_component(i, 1)->predicted = true;
    return plays((rig_options){ .game.components = list }, refusal);
}

static bool input_of(uint32_t size, error *refusal)
{
    const tw_component **list = byte_components(1, 0, size);
    return plays((rig_options){ .game = { .components = list, .input = list[0] } }, refusal);
}

static bool server_kinds_of(uint32_t count, error *refusal)
{
    return plays((rig_options){ .game.server_events = byte_components(count, 1, 1) }, refusal);
}

static bool client_kinds_of(uint32_t count, error *refusal)
{
    return plays((rig_options){ .game.client_events = byte_components(count, 1, 1) }, refusal);
}

static bool server_event_of(uint32_t size, error *refusal)
{
    return plays((rig_options){ .game.server_events = byte_components(1, 0, size) }, refusal);
}

static bool client_event_of(uint32_t size, error *refusal)
{
    return plays((rig_options){ .game.client_events = byte_components(1, 0, size) }, refusal);
}

static bool setting_of(uint32_t length, error *refusal)
{
    char pair[5000];
    snprintf(pair, sizeof pair, "k=%s", text_of_length(length - 2));
    return plays((rig_options){ .game.settings = (const char *const[]){ "k=", NULL },
                                .settings = (const char *const[]){ pair, NULL } },
                 refusal);
}

Test(game, each_limit_on_what_it_declares_is_exact)
{
    expect_edge(synced_bytes_in_all, 1 << 20, "more than 1048576 bytes of synced fields");
    expect_edge(schema_of_wide_components, 122, "larger than 1048576 bytes"); /* 8.5 kB each */
    expect_edge(predicted_of, 64, "more than 64 components are predicted");
    expect_edge(input_of, 128, "at most 128 bytes");
    expect_edge(server_kinds_of, 256, "more than 256 kinds");
    expect_edge(client_kinds_of, 256, "more than 256 kinds");
    expect_edge(server_event_of, 16384, "16384 bytes");
    expect_edge(client_event_of, 2048, "at most 2048 bytes");
    expect_edge(setting_of, 4096, "longer than 4096 bytes");
}

static bool tick_rate_of(uint32_t rate, error *refusal)
{
    return plays((rig_options){ .session.tick_rate = rate }, refusal);
}

static bool grace_of(uint32_t seconds, error *refusal)
{
    return plays((rig_options){ .session.grace_seconds = (float)seconds }, refusal);
}

static bool rewind_of(uint32_t hundredths, error *refusal)
{
    return plays((rig_options){ .session.rewind_seconds = (float)hundredths / 100 }, refusal);
}

Test(game, each_limit_on_its_options_is_exact)
{
    expect_edge(tick_rate_of, 240, "over the limit of 240");
    error refusal;
    cr_assert(plays((rig_options){ .session.snapshot_rate = 5 }, &refusal), "%s", refusal.text);
    cr_assert_not(plays((rig_options){ .session.snapshot_rate = 4 }, &refusal));
    cr_assert(strstr(refusal.text, "a snapshot_rate of 4 is under the limit of 5"));
    expect_edge(grace_of, 3600, "from 0 to 3600");
    expect_edge(rewind_of, 200, "from 0 to 2");
}

static bool close_unless_logged(rig *host, error *refusal, const char *warning)
{
    const char *found = strstr(rig_log(host), warning);
    error_set(refusal, "%s", found ? found : "");
    rig_destroy(host);
    return !found;
}

static bool lines_in_a_second(uint32_t count, error *refusal)
{
    rig *host = rig_create(&(rig_options){ 0 }, refusal);
    for (uint32_t i = 0; i < count; i++)
        tw_log(rig_world(host), "chatter");
    return close_unless_logged(host, refusal, "the game logs");
}

/* Each takes a few bytes more than its 16,000 characters. */
static bool large_events_in_a_tick(uint32_t count, error *refusal)
{
    static const tw_field text = { "text", .type = TW_STRING, .size = 16001 };
    const tw_component **kinds = byte_components(1, 0, text.size);
    byte_component(0, text.size)->fields = &text;
    rig *host = rig_create(&(rig_options){ .game.server_events = kinds }, refusal);
    for (uint32_t i = 0; i < count; i++)
        tw_event_send_all(rig_world(host), kinds[0], text_of_length(16000));
    return close_unless_logged(host, refusal, "one tick cannot");
}

static bool predicted_entities(uint32_t count, error *refusal)
{
    const tw_component **list = byte_components(1, 0, 1);
    byte_component(0, 1)->predicted = true;
    rig *host = rig_create(&(rig_options){ .game.components = list }, refusal);
    rig_client *client = rig_join(host, &(rig_client_options){ 0 });
    tw_client_set_mode(rig_mirror(client), TW_PREDICT);
    cr_assert(rig_await_welcome(client));
    for (uint32_t i = 0; i < count; i++)
        tw_entity_spawn(rig_world(host),
                        TW_PARTS({ list[0], NULL }, TW_WITH(tw_owner, rig_player(client))));
    rig_run(host, 10);

    tw_column all;
    uint32_t predicted = 0;
    tw_client_column(rig_mirror(client), NULL, &all);
    for (uint32_t i = 0; i < all.count; i++)
        predicted += !!tw_client_predicted_component(rig_mirror(client), all.entities[i],
                                                     tw_client_component_at(rig_mirror(client), 0));
    rig_destroy(host);
    return predicted == count || error_fail(refusal, "%u are predicted", predicted);
}

Test(game, each_limit_on_what_it_does_is_exact)
{
    expect_edge(lines_in_a_second, 100, "logs too much");
    expect_edge(large_events_in_a_tick, (16 << 20) / 16008, "more than 16777216 bytes of events");
    expect_edge(predicted_entities, 256, "256 are predicted");
}
