/* Mistakes in a watched script, and what an operator can do with the data that is then retained. */
#include "tests/daemon/fixture.h"
#include "tests/support/api.h"

static process tool;
static unsigned edition;

#define START_CTL(...) START(&tool, "tickwire-ctl", "--admin", tickwired.admin, __VA_ARGS__)
#define CTL(...) (START_CTL(__VA_ARGS__), process_expect_success(&tool))

#define PURSE "tw.component('Purse', { gold = 'i32', keys = 'u8' })\n"
#define MISSPELT_PURSE "tw.component('Purse', { glod = 'i32', keys = 'u8' })\n"
#define REST "tw.component('Gem', { carats = 'u8' }) tw.relation('Likes')\n"

/* A hundred entities have both components, and players are kept while they are offline. */
static void write_script(const char *declarations)
{
    char source[2048];
    snprintf(source, sizeof source,
             "local tw = require 'tickwire' local game = tw.game { name = 'g' }\n"
             "function game.restore() print('edition %u') end\n"
             "%s",
             ++edition, declarations);
    if (edition == 1)
        snprintf(
            source + strlen(source), sizeof source - strlen(source),
            "function game.start() for i = 1, 100 do\n"
            "    local e = tw.spawn { Purse = { gold = 200, keys = 1 }, Gem = { carats = i } }\n"
            "    e:relate('Likes', e) end end\n"
            "function game.join(player) player.Purse = { gold = 7 } player.tw_keep = true end");
    file_write("game.tmp", source);
    cr_assert_eq(rename("game.tmp", "game.lua"), 0);
}

static void edit_script(const char *declarations)
{
    char line[32];
    write_script(declarations);
    snprintf(line, sizeof line, "edition %u\n", edition);
    tickwired_await_log(line);
}

static void start_daemon(void)
{
    START_DAEMON(&tickwired, "--game", "game.lua", "--watch", "--state-dir", "state");
}

static char first[32];

static void begin(void)
{
    scratch_enter();
    write_script(PURSE REST);
    start_daemon();
    api(200, "GET " DEFAULT "/entities?with=Gem&limit=1");
    snprintf(first, sizeof first, "%s", answer_text("entities.0.id"));
}

TestSuite(retained, .fini = scratch_remove);

static void expect_everything_back(void)
{
    api(200, "GET " DEFAULT "/entities?with=Gem,Purse&limit=1000");
    cr_assert_eq(json_array_size(answer_at("entities")), 100);
    expect_answer("entities.99.components", "{'Purse':{'gold':200,'keys':1},'Gem':{'carats':100}}");
    api(200, "GET " DEFAULT "/entities/%s", first);
    cr_assert_str_eq(answer_text("pairs.Likes.0"), first);
    api(200, "GET " DEFAULT "/retained");
    expect_answer("retained", "[]");
}

Test(retained, a_field_that_is_misspelt_for_a_while_keeps_its_values)
{
    begin();
    edit_script(MISSPELT_PURSE REST);
    edit_script(PURSE REST);
    expect_everything_back();
    tickwired_await_log("the game has no place for Purse.gold, so it is retained for 100 entities");
    tickwired_stop();
}

Test(retained, a_script_that_is_half_copied_loses_nothing)
{
    begin();
    edit_script(PURSE);
    edit_script(PURSE REST);
    expect_everything_back();
    tickwired_stop();
}

Test(retained, an_offline_players_values_outlast_restarts_with_the_mistake)
{
    begin();
    ledger_connect(NULL, "ann");
    AWAIT(json_array_size(json_object_get(api(200, "GET " DEFAULT "/players"), "players")),
          players_poll());
    const char *const scripts[] = { MISSPELT_PURSE, "", PURSE REST };
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        tickwired_stop();
        write_script(scripts[i]);
        start_daemon();
    }
    expect_everything_back();
    api(200, "GET " DEFAULT "/entities?with=tw_player,tw_away");
    expect_answer("entities.0.components.Purse.gold", "7");
    tickwired_stop();
}

Test(retained, the_api_lists_items_in_pages_and_shows_an_entitys_values)
{
    begin();
    edit_script(MISSPELT_PURSE);
    api(200, "GET " DEFAULT "/retained?limit=1");
    expect_answer("", "{'retained': [{'name': 'Purse.gold', 'kind': 'field', 'count': 100, "
                      "'superseded': false, 'value': null}], 'next': 1}");
    api(200, "GET " DEFAULT "/retained?cursor=1&entity=%s", first);
    expect_answer("retained.0.value", "{'carats': 1}");
    cr_assert_str_eq(answer_text("retained.1.value.0"), first);
    expect_answer("next", "null");

    api(404, "GET " DEFAULT "/retained?entity=77");
    api(400, "GET " DEFAULT "/retained?limit=1001");
    api(400, "DELETE " DEFAULT "/retained");
    tickwired_stop();
}

Test(retained, values_past_the_limit_are_shown_as_null)
{
    begin();
    edit_script(PURSE REST "tw.component('Big', { cells = { 'u8', count = 20000 } })\n"
                           "tw.component('Extra', { cell = 'u8' })");
    api(200, "PATCH " DEFAULT "/entities/%s {'components': {'Big': {}, 'Extra': {}}}", first);
    edit_script(PURSE REST);
    api(200, "GET " DEFAULT "/retained?entity=%s", first);
    cr_assert_eq(json_array_size(answer_at("retained.0.value.cells")), 20000);
    expect_answer("retained.1.value", "null");
    tickwired_stop();
}

Test(retained, an_operator_discards_by_name_and_for_good)
{
    begin();
    edit_script(MISSPELT_PURSE);
    assert_contains(CTL("retained", "--entity", first), "{\"gold\":200}");
    START_CTL("discard", "Purse.glod");
    process_expect_failure(&tool, 1, "nothing named 'Purse.glod' is retained");
    CTL("discard", "Purse.gold");
    tickwired_await_log("an operator has discarded the retained Purse.gold");

    edit_script(PURSE "tw.component('Gem', { carats = 'u8' })");
    api(200, "GET " DEFAULT "/entities/%s", first);
    expect_answer("components", "{'Purse': {'gold': 0, 'keys': 1}, 'Gem': {'carats': 1}}");
    assert_contains(CTL("retained"), "Likes");
    CTL("discard", "default", "*");
    cr_assert_null(strstr(CTL("retained"), "Likes"));
    tickwired_stop();
}
