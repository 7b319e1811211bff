/* A script's `migrate`, across restarts and reloads of the real daemon. */
#include "tests/support/await.h"
#include "tests/support/interpreter.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <signal.h>
#include <stdio.h>

static process server;

TestSuite(lua_migrate, .init = scratch_enter, .fini = scratch_remove);

static void write_script(const char *options, const char *body)
{
    char source[2048];
    snprintf(source, sizeof source,
             "local tw = require 'tickwire' local game = tw.game { name = 'bank', %s }\n%s",
             options, body);
    file_write("game.lua", source);
}

static void reload_and_await(const char *line)
{
    kill(server.pid, SIGHUP);
    AWAIT(strstr(process_log(&server), line), (void)0);
}

static void start_version_0(void)
{
    write_script(
        "", "tw.component('Purse', { gold = 'u32', silver = 'u32' }) tw.component('Rich')\n"
            "tw.component('Old', { text = 'string', debt = 'i64', huge = 'u64', ok = 'bool',\n"
            "    half = 'float', turn = 'quat', pal = 'entity', list = { 'u8', count = 2 } })\n"
            "function game.start()\n"
            "    local ann = tw.spawn { Purse = { gold = 2, silver = 30 }, Rich = true }\n"
            "    ann.Old = { text = 'hi', debt = -5, huge = 0ULL - 1, half = 0.5, pal = ann,\n"
            "        turn = { w = 1 }, list = { 7, 8 } }\n"
            "end");
    START_DAEMON(&server, "--game", "game.lua", "--state-dir", "state");
}

Test(lua_migrate, the_manuals_migration_runs_once)
{
    start_version_0();
    process_stop(&server);
    interpreter_extract_manual("lua.md");
    file_write("main.lua", "require 'bank' local tw = require 'tickwire'\n"
                           "tw.system('show', { 'Purse' }, function(_, purse)\n"
                           "    print('coins', purse.coins) end)");
    for (int i = 0; i < 2; i++) {
        START_DAEMON(&server, "--game", "main.lua", "--state-dir", "state");
        AWAIT(strstr(process_log(&server), "coins 230"), (void)0);
        process_stop(&server);
        cr_assert_null(strstr(process_log(&server), "no place for Purse"));
    }
}

Test(lua_migrate, every_type_is_taken_as_a_script_would_read_it)
{
    start_version_0();
    write_script(
        "version = 3",
        "function game.migrate(from)\n"
        "    local ann = tw.saved_entities('Old')[1]\n"
        "    local function take(path, ...) return tw.take_saved(ann, path, ...) end\n"
        "    print(from, take 'Rich', take 'Old.text', take 'Old.debt', take 'Old.huge',\n"
        "        take 'Old.ok', take 'Old.half', take('Old.turn').w, take('Old.pal', 'entity') == "
        "ann,\n"
        "        take 'Old.list[1]', take 'Old.list[2]', take 'Old.list[0]', take 'Old.list[3]')\n"
        "end");
    reload_and_await("reloaded the game");
    assert_contains(process_log(&server),
                    "0 true hi -5 18446744073709551615ULL false 0.5 1 true 7 8 nil nil\n");
    cr_assert_null(strstr(process_log(&server), "no place for Old"));
    process_stop(&server);
}

Test(lua_migrate, a_mistake_leaves_the_old_code_running)
{
    start_version_0();
    write_script("version = 1", "");
    reload_and_await("this is version 1, which has no migrate");
    write_script("version = 1", "function game.migrate() error('oops') end");
    reload_and_await("migrate failed: game.lua:2: oops");
    write_script("", "function game.restore() tw.saved_entities('Old') end");
    reload_and_await("game.lua:2: tw_saved_entities can only be called in migrate");
    write_script("version = 1.5", "");
    reload_and_await("must be a whole number");
    cr_assert_null(strstr(process_log(&server), "reloaded the game"));
    process_stop(&server);
}

Test(lua_migrate, a_script_has_its_librarys_version_and_migrates_after_it)
{
    start_version_0();
    write_script("library = 'versioned_library', version = 1", "");
    reload_and_await("the library has a version, so the script cannot have its own");
    write_script("library = 'versioned_library'", "function game.migrate() print('script') end");
    reload_and_await("reloaded the game");
    const char *first = strstr(process_log(&server), "the library migrates\n");
    cr_assert(first && strstr(first, ": script\n"), "%s", process_log(&server));
    process_stop(&server);
}
