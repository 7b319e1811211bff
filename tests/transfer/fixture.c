#include "tests/transfer/fixture.h"

#include <sqlite3.h>

static size_t log_mark;
static sqlite3 *store;

void restart_game(void)
{
    log_mark = 0;
    START_DAEMON(&tickwired, "--game", "game.lua", "--state-dir", "state", "--workers", "2",
                 "--empty-timeout", "600");
}

void start_game(void)
{
    file_copy(SOURCE_FOLDER "/tests/transfer/game.lua", "game.lua");
    restart_game();
    api(201, "POST /v1/sessions {'name':'cave','kept':true}");
}

void crash_and_restart(void)
{
    process_kill(&tickwired);
    players_leave();
    unlock_store();
    restart_game();
}

void edit_game(const char *old_text, const char *new_text)
{
    static char text[1 << 14];
    file_read("game.lua", text, sizeof text);
    const char *at = strstr(text, old_text);
    FILE *file = fopen("game.lua", "w");
    cr_assert(at && file);
    fprintf(file, "%.*s%s%s", (int)(at - text), text, new_text, at + strlen(old_text));
    fclose(file);
}

void create(const char *name, const char *settings)
{
    api(201, "POST /v1/sessions {'name':'%s','settings':{%s}}", name, settings);
}

tw_client *connect_as(const char *name, const char *in)
{
    return player_connect(&(tw_client_options){ tickwired.address, in, name, .guest_key = name });
}

tw_client *join_as(const char *name, const char *in)
{
    tw_client *client = connect_as(name, in);
    expect_ticks(client, 1);
    return client;
}

static void send_order(const char *in, const char *verb, const char *who, const char *to,
                       unsigned amount)
{
    api(200,
        "POST /v1/sessions/%s/events "
        "{'name':'Order','value':{'verb':'%s','who':'%s','to':'%s','amount':%u}}",
        in, verb, who, to, amount);
}

void forget_log(void)
{
    log_mark = strlen(process_log(&tickwired));
}

void order(const char *in, const char *verb, const char *who, const char *to, unsigned amount)
{
    forget_log();
    send_order(in, verb, who, to, amount);
}

static const char *find_in_log(const char *part)
{
    return strstr(process_log(&tickwired) + log_mark, part);
}

bool is_logged(const char *part)
{
    return find_in_log(part);
}

const char *await_log(const char *format, ...)
{
    char part[256];
    FORMAT_ARGUMENTS(part, format);
    AWAIT_OR_FAIL(is_logged(part), players_poll(), "'%s' is not in: %s", part,
                  tickwired.text + log_mark);
    return find_in_log(part);
}

static double tick_of(const char *in)
{
    api(200, "GET /v1/sessions/%s", in);
    return answer_number("tick");
}

void await_ticks(const char *in)
{
    double until = tick_of(in) + 3;
    AWAIT(tick_of(in) >= until, players_poll());
}

static bool is_playing(tw_client *client, const char *in, unsigned gold)
{
    const tw_client_status *status = tw_client_get_status(client);
    const tw_component *purse = tw_client_component_named(client, "Purse");
    const void *data = purse ? tw_client_get_component(client, status->player, purse) : NULL;
    tw_value value;
    cr_assert_str_empty(tw_client_error(client));
    return strcmp(status->session, in) == 0 && data && tw_field_get(purse, data, "gold", &value) &&
           value.as.natural == gold;
}

void expect_playing(tw_client *client, const char *in, unsigned gold)
{
    AWAIT(is_playing(client, in, gold),
          (players_poll(), tw_client_poll(client, clock_now_seconds())));
    expect_ticks(client, 2);
}

void expect_only_in(const char *in, const char *name, unsigned gold)
{
    static const char *const sessions[] = { "default", "cave" };
    static unsigned reports;
    for (size_t i = 0; i < COUNT_OF(sessions); i++) {
        char expected[128] = "nobody.";
        if (strcmp(sessions[i], in) == 0)
            snprintf(expected, sizeof expected, "%s has %u gold, 2 items and the sword.", name,
                     gold);
        send_order(sessions[i], "report", name, "", ++reports);
        const char *found = strchr(await_log("report %u: ", reports), ':') + 2;
        cr_assert(strncmp(found, expected, strlen(expected)) == 0, "%s: %s", sessions[i], found);
    }
}

void run_sql(const char *sql)
{
    cr_assert(store || (sqlite3_open("state/store.sqlite", &store) == SQLITE_OK &&
                        sqlite3_busy_timeout(store, 1000 * AWAIT_LIMIT_SECONDS) == SQLITE_OK));
    cr_assert_eq(sqlite3_exec(store, sql, NULL, NULL, NULL), SQLITE_OK, "%s",
                 sqlite3_errmsg(store));
    if (sqlite3_get_autocommit(store))
        unlock_store();
}

void lock_store(void)
{
    run_sql("BEGIN IMMEDIATE");
}

void unlock_store(void)
{
    sqlite3_close(store);
    store = NULL;
}
