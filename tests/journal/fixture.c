#include "tests/journal/fixture.h"

#include <glob.h>

static tally_player players[8];
static size_t player_count;

void tally_start(const char *game)
{
    START_JOURNALED(game, "--autosave", "3600");
    process_await_listening(&tickwired);
}

void tally_stop(void)
{
    while (player_count)
        tw_client_destroy(players[--player_count].client);
    tickwired_stop();
}

static void hear(tally_player *player, const Beat *beat)
{
    bool follows = beat->number == player->last.number + 1 &&
                   beat->chain == next_chain(player->last.chain, beat->pings);
    cr_assert(follows || player->forgives, "beat %u does not follow beat %u: %s", beat->number,
              player->last.number, process_log(&tickwired));
    player->gaps += !follows;
    player->last = *beat;
}

static void poll_player(tally_player *player)
{
    tw_client *client = player->client;
    cr_assert_neq(tw_client_poll(client, clock_now_seconds()), TW_CLOSED, "%s: %s",
                  tw_client_error(client), process_log(&tickwired));
    cr_assert_str_empty(tw_client_get_status(client)->mismatch);
    uint32_t last_heard = player->last.number;
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (tw_change_as(change, Beat))
            hear(player, change->data);
    if (player->last.number != last_heard && !player->is_quiet &&
        tw_client_get_status(client)->events_waiting < 20)
        cr_assert(tw_client_send(client, Ping, ++player->pings));
}

void tally_poll(void)
{
    for (size_t i = 0; i < player_count; i++)
        poll_player(&players[i]);
}

tally_player *tally_join(const char *in, const char *name)
{
    static const tw_component *const components[] = { &Tally_component, &Beat_component,
                                                      &Ping_component, &Mischief_component, NULL };
    cr_assert_lt(player_count, COUNT_OF(players));
    tally_player *player = &players[player_count++];
    player->client = tw_client_connect(
        &(tw_client_options){ tickwired.address, in, name, .guest_key = name,
                              .components = components, .verify = true, .token = TALLY_TOKEN });
    AWAIT(tally_of(player).replies > 3, tally_poll());
    return player;
}

void send_mischief(tally_player *player, enum mischief kind)
{
    cr_assert(tw_client_send(player->client, Mischief, kind));
}

Tally tally_of(const tally_player *player)
{
    const Tally *tally = tw_client_get(player->client, entity_of(player->client), Tally);
    return tally ? *tally : (Tally){ 0 };
}

void expect_beats(tally_player *player)
{
    api(200, "GET /v1/sessions/%s", tw_client_get_status(player->client)->session);
    uint64_t tick = (uint64_t)answer_number("tick");
    uint32_t changes = 0;
    for (uint64_t seen = player_tick(player->client); changes < 3 || seen <= tick; changes++) {
        AWAIT(player_tick(player->client) != seen, tally_poll());
        seen = player_tick(player->client);
    }
    AWAIT(player->last.number >= tally_of(player).beats, tally_poll());
}

void expect_all_pings_heard(tally_player *player)
{
    player->is_quiet = true;
    AWAIT(tally_of(player).calls >= player->pings &&
              tally_of(player).replies >= tally_of(player).calls,
          tally_poll());
    expect_beats(player);
    Tally tally = tally_of(player);
    cr_assert_eq(tally.wrong_pings, 0);
    cr_assert_eq(tally.pings, player->pings);
    cr_assert_eq(tally.replies, player->pings);
}

void expect_calls_made_once(void)
{
    api(200, "GET /v1/store/ranks?collection=pings&limit=1");
    cr_assert_eq(answer_number("rows.0.score"), 1, "%s", api_text);
}

uint64_t recovered_tick(const char *in)
{
    char start[128];
    int length = snprintf(start, sizeof start, "session %s recovered at tick ", in);
    assert_contains(process_log(&tickwired), start);
    return strtoull(strstr(tickwired.text, start) + length, NULL, 10);
}

double metric(const char *name)
{
    char start[128];
    int length = snprintf(start, sizeof start, "\n%s ", name);
    api(200, "GET /metrics");
    assert_contains(api_text, start);
    return strtod(strstr(api_text, start) + length, NULL);
}

static size_t list_journal(char newest[256])
{
    glob_t found;
    size_t count = glob("state/default.journal/[0-9]*", 0, NULL, &found) ? 0 : found.gl_pathc;
    *newest = '\0';
    for (size_t i = 0; i < count; i++)
        if (strlen(found.gl_pathv[i]) >= strlen(newest))
            snprintf(newest, 256, "%s", found.gl_pathv[i]);
    globfree(&found);
    return count;
}

const char *newest_journal(void)
{
    static char newest[256];
    cr_assert_gt(list_journal(newest), 0);
    return newest;
}

size_t journal_file_count(void)
{
    return list_journal((char[256]){ 0 });
}
