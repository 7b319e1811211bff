/* A game that takes the steps that its events describe, and logs each reply. With the setting
 * `counting`, it keeps adding one to two scores, and logs each total that is acknowledged. */
#include <inttypes.h>
#include <stdio.h>
#include <tickwire/game.h>

typedef struct Step {
    uint32_t action, if_version;
    char collection[32], key[32], value[64];
    int32_t score;
} Step;

static const tw_field step_fields[] = {
    { TW_FIELD(Step, action) }, { TW_FIELD(Step, if_version) }, { TW_FIELD(Step, collection) },
    { TW_FIELD(Step, key) },    { TW_FIELD(Step, value) },      { TW_FIELD(Step, score) },
};
static const tw_component Step_component = { TW_COMPONENT(Step, step_fields) };

static void event(tw_world *world, const tw_event *received)
{
    const Step *step = tw_event_as(received, Step);
    tw_store(world, .action = step->action, .collection = step->collection, .key = step->key,
             .value = *step->value ? step->value : NULL, .if_version = step->if_version,
             .score = step->score);
}

static void count(tw_world *world)
{
    const tw_store_step steps[] = { { TW_STORE_ADD_SCORE, "counts", "left", .score = 1 },
                                    { TW_STORE_ADD_SCORE, "counts", "right", .score = 1 } };
    tw_store_transaction(world, steps, 2);
}

static void start(tw_world *world)
{
    for (int i = 0; *tw_setting_text(world, "counting") && i < 50; i++)
        count(world);
}

static void reply(tw_world *world, const tw_reply *received)
{
    char line[512];
    if (received->outcome != TW_SUCCEEDED) {
        snprintf(line, sizeof line, "%s: %s", received->conflict ? "conflict" : "failure",
                 received->error);
        tw_log(world, line);
    }
    for (uint32_t i = 0; i < received->row_count; i++) {
        const tw_row *row = received->rows[i];
        snprintf(line, sizeof line, "row %s: score %" PRId64 ", rank %" PRIu64 ", value %s.",
                 row->key, row->score, row->rank, row->value);
        tw_log(world, line);
    }
    if (*tw_setting_text(world, "counting"))
        count(world);
}

TW_GAME(.name = "keeper", .client_events = TW_COMPONENTS(&Step_component),
        .settings = TW_SETTINGS("counting="), .start = start, .event = event, .reply = reply);
