/* Errors in scripts, and the encodings and line endings that editors save them with. */
#include "server/loader/loader.h"
#include "server/session/session.h"
#include "tests/support/await.h"
#include "tests/support/scratch.h"

#include <stdio.h>
#include <sys/stat.h>

/* The code after this is on line 2. */
#define PREAMBLE "local tw = require 'tickwire' local game = tw.game { name = 'g' }\n"

static loaded_game game;
static error problem;
static char logged[8192];

TestSuite(errors, .init = scratch_enter, .fini = scratch_remove);

static void keep_line(void *context, session_log_level level, const char *line)
{
    (void)context, (void)level;
    size_t used = strlen(logged);
    snprintf(logged + used, sizeof logged - used, "%s\n", line);
}

static session *create(uint64_t seed)
{
    return loader_create_session(&game, &(session_config){ .seed = seed, .log = keep_line },
                                 &problem);
}

static bool tick(session *running)
{
    message_batch outbox = { 0 };
    bool survived = session_tick(running, 0, &(message_batch){ 0 }, &outbox, &problem);
    message_batch_free(&outbox);
    return survived;
}

/* Whether the game loads, starts and gets through a tick. */
static bool runs(const char *path)
{
    logged[0] = '\0';
    session *running = loader_open(&game, path, &problem) ? create(1) : NULL;
    bool survived = running && tick(running);
    loader_destroy_session(running);
    loader_close(&game);
    return survived;
}

static void expect_error(const char *source, const char *expected)
{
    file_write("game.lua", source);
    cr_assert_not(runs("game.lua"), "%s", source);
    assert_contains(problem.text, expected);
}

Test(errors, a_wrong_declaration_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        { "local x = = 1", "unexpected symbol" },
        { "tw.component('A', { x = 'flaot' })", "the type of A.x must be one of angle, bool," },
        { "tw.component('A', { x = { 'float', precison = 1 } })", "A.x takes no \"precison\"" },
        { "tw.component('A', { x = { 'u8', precision = 1 } })", "A.x has a precision" },
        { "tw.component('A', { x = { 'u8', count = 2^30 } })", "count of A.x must be a whole" },
        { "tw.component('A', { x = { 'double', count = 2^20 } })", "A is larger than 1048576" },
        { "tw.component('A', { x = { 'string', count = 2 } })", "A.x: a string takes bytes" },
        { "tw.component('A', { 'x', 'y' })", "the name of a field of A must be a string" },
        { "local t = {} t.t = { t } tw.component('A', t)", "A.t.t.t.t.t.t.t.t.t is nested more" },
        { "tw.component('A', {}, { sync = true })", "sync of A must be one of all, none, owner" },
        { "tw.component('A') tw.relation('A')", "the name A is taken" },
        { "tw.component('despawn')", "the name despawn is taken" },
        { "tw.behaviour('A', { entity = 'u8' })", "A cannot have a field entity" },
        { "tw.behaviour('A').Update = print", "A:Update would never be called" },
        { "tw.system('s', { 'Nope' }, print)", "there is no component \"Nope\"" },
        { "tw.system('s', { evry = 2 }, print)", "system s takes no \"evry\"" },
        { "tw.system('s', {}, print) tw.system('s', {}, print)", "two systems are named s" },
        { "tw.column_system('s', { 'tw_away' }, print)", "tw_away is a tag" },
        { "tw.on('Nope', print)", "there is no event \"Nope\"" },
        { "tw.hook('setup', print)", "a hook follows an event or one of away, back, depart," },
        { "function game.start() tw.store({}, print) end", "tw.store takes no function" },
        { "function game.start() tw.timer(1) end", "tw.timer needs a behaviour with the method" },
        { "function game.start() tw.transfer({}, 'x') end", "the first argument of tw.transfer" },
        { "function game.jion() end", "the game takes no \"jion\"" },
        { "tw.spawn()", "there is no world yet" },
        { "require 'absent'", "module 'absent' not found" },
        { "function game.start() tw.setting('nope') end", "the game declares no setting" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char source[256], expected[256];
        snprintf(source, sizeof source, PREAMBLE "%s", cases[i][0]);
        snprintf(expected, sizeof expected, "game.lua:2: %s", cases[i][1]);
        expect_error(source, expected);
    }
    expect_error(PREAMBLE "game.client_sessions = { 'list' }", "and 'match', not 'list'");
    expect_error(PREAMBLE "game.client_settings = {}", "client_settings needs 'create' or 'match'");
    expect_error("", "never calls tw.game");
    expect_error(PREAMBLE "game.library = 'absent.so'", "cannot find the game './absent.so'");
    expect_error(PREAMBLE
                 "game.position = 'P' tw.component('P', { x = 'float', y = 'float', a = 'angle' })",
                 "the position, P, needs fields x and y");
}

Test(errors, a_script_may_have_a_byte_order_mark_and_crlf)
{
    file_write("module.lua", "\xEF\xBB\xBFreturn [[a\r\nb]]\r\n");
    file_write("GAME.LUA", "\xEF\xBB\xBF" PREAMBLE "\r\n\r\nassert(require 'module' == 'a\\nb')\r\n"
                           "function game.start() print(debug.getinfo(1).currentline) end");
    cr_assert(runs("GAME.LUA"), "%s", problem.text);
    cr_assert_str_eq(logged, "5\n");
}

Test(errors, a_file_that_is_not_a_script_is_reported)
{
    FILE *wide = fopen("wide.lua", "wb");
    fwrite("\xFF\xFEx\0", 1, 4, wide);
    fclose(wide);
    cr_assert_not(runs("wide.lua"));
    assert_contains(problem.text, "UTF-16");
    mkdir("folder.lua", 0700);
    cr_assert_not(runs("folder.lua"));
    assert_contains(problem.text, "Is a directory");
    cr_assert_not(runs("absent.lua"));
    assert_contains(problem.text, "No such file or directory: ./absent.lua");
}

Test(errors, an_error_is_logged_with_its_traceback)
{
    file_write("rules.lua",
               "local rules = {}\nfunction rules.hurt(it)\nit.A.pionts = 1\nend\nreturn rules");
    expect_error(
        PREAMBLE
        "tw.component('A', { points = 'u8' })\n"
        "local rules = require 'rules' tw.observe('A', { add = function(it) rules.hurt(it) end })\n"
        "tw.system('s', {}, function() tw.spawn { A = true } end)\n"
        "tw.system('t', {}, function() print('later') end)",
        "rules.lua:3: A has no field \"pionts\"");
    cr_assert_str_eq(
        logged,
        "rules.lua:3: A has no field \"pionts\"\n  at rules.lua:3 in hurt\n  at game.lua:3\n");
}

Test(errors, endless_recursion_or_allocation_stops_the_session)
{
    expect_error(PREAMBLE "local function f() return 1 + f() end game.start = f", "stack overflow");
    expect_error(PREAMBLE "function game.start() error {} end", "game.lua:2: table");
    expect_error(PREAMBLE
                 "tw.component('A') tw.observe('A', { add = function() tw.spawn { A = true } end })"
                 "function game.start() tw.spawn { A = true } end",
                 "observers set each other off");
    expect_error(PREAMBLE "function game.start() hoard = require('ffi').new('char[?]', 2^29) end",
                 "the script holds more than 512 MiB");
}

Test(errors, recursion_through_a_function_in_c_stops_the_session)
{
    static const char on_a_full_stack[] =
        "local function g() ('%s'):format(setmetatable({}, { __tostring = g })) end\n"
        "local _, problem = pcall(string.gsub, 'a', 'a', f)\n"
        "if not done then done = true g() end error(problem)";
    static const char *const bodies[] = {
        "string.gsub('a', 'a', f)",
        "('a'):gsub('a', setmetatable({}, { __index = f }))",
        "table.sort({ 1, 2 }, f)",
        "('%s'):format(setmetatable({}, { __tostring = f }))",
        "print(setmetatable({}, { __tostring = f }))",
        "os.time(setmetatable({}, { __index = f }))",
        "coroutine.wrap(f)()",
        "assert(coroutine.resume(coroutine.create(f)))",
        "load(f) error('stack overflow')",
        "package.loaded.m, package.preload.m = nil, f require 'm'",
        on_a_full_stack,
        "require('string.buffer').new():put(setmetatable({}, { __tostring = f }))",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        char source[512];
        snprintf(source, sizeof source, PREAMBLE "local function f() do %s end end game.start = f",
                 bodies[i]);
        expect_error(source, "stack overflow");
    }
}

Test(errors, deep_recursion_that_ends_is_no_error)
{
    file_write("game.lua", PREAMBLE
               "local function f(n) return n > 0 and ('a'):gsub('a', function()\n"
               "return f(n - 1) end) or 'b' end function game.start() print((f(200))) end");
    cr_assert(runs("game.lua"), "%s", problem.text);
    cr_assert_str_eq(logged, "b\n");
}

Test(errors, a_script_cannot_end_the_process)
{
    expect_error(PREAMBLE "function game.start() os.exit(1) end", "use tw.end_session");
    expect_error(PREAMBLE "function game.start() require('ffi').new('char[?]', 1.5 * 2^30) end",
                 "out of memory: a script may use 1024 MiB");
    expect_error(PREAMBLE
                 "function game.start() getmetatable(newproxy(true)).__gc = function()\n"
                 "error('in a finalizer') end local t for i = 1, 1e6 do t = { i } kept = t end end",
                 "game.lua:3: in a finalizer");
}

Test(errors, a_struct_that_multiplies_at_each_level_is_refused_at_once, .timeout = 120)
{
    static const char format[] =
        PREAMBLE "local type = %s for _ = 1, 7 do local fields = {}\n"
                 "for i = 1, %d do fields['f' .. i] = type end type = { fields } end\n"
                 "tw.component('A', type[1])";
    char source[512];
    snprintf(source, sizeof source, format, "'u8'", 30);
    expect_error(source, "is larger than 1048576 bytes");
    snprintf(source, sizeof source, format, "'u8'", 1024);
    expect_error(source, "is larger than 1048576 bytes");
    snprintf(source, sizeof source, format, "{ {} }", 30);
    expect_error(source, "has a size that does not match its type");
}

static int count_in_log(const char *text)
{
    int count = 0;
    for (const char *at = logged; (at = strstr(at, text)); at++)
        count++;
    return count;
}

Test(errors, a_dropped_call_spares_the_others_and_repeats_are_counted)
{
    file_write("game.lua", PREAMBLE
               "game.on_error = 'log' local A, calls = tw.behaviour('A', { n = 'u8' }), 0\n"
               "local function fail() calls = calls + 1 error('oops') end\n"
               "function game.start() for _ = 1, 3 do tw.spawn { A = true } end end\n"
               "function A:update() self.entity.A = { n = 1 } fail() end\n"
               "tw.observe('A', { set = fail }) tw.system('row', { 'A' }, fail)\n"
               "tw.column_system('column', { 'A' }, fail)\n"
               "tw.system('misuse', { 'A' }, function() tw.setting('nope') end)\n"
               "function game.stop() print('calls', calls) end");
    cr_assert(loader_open(&game, "game.lua", &problem), "%s", problem.text);
    session *running = create(1);
    for (int i = 0; i < 301; i++)
        cr_assert(tick(running), "%s", problem.text);
    loader_destroy_session(running);
    loader_close(&game);
    assert_contains(logged, "dropped a call of A:update: game.lua:3: oops\n  at game.lua:3");
    assert_contains(logged, "dropped a call of the system row (and 899 since the last report)");
    assert_contains(logged, "calls 3010\n");
    cr_assert_eq(count_in_log("dropped a call"), 10, "%s", logged);
    cr_assert_eq(count_in_log("nope"), 2 + 11, "%s", logged); /* the session adds one a second */
}

Test(errors, no_call_is_dropped_in_a_dry_run_or_while_a_session_starts)
{
    expect_error(PREAMBLE "game.on_error = 'log' function game.start() error('oops') end", "oops");
    file_write("game.lua", PREAMBLE "game.on_error = 'log' tw.system('s', {}, error)");
    cr_assert(runs("game.lua"), "%s", problem.text);
    cr_assert(loader_open(&game, "game.lua", &problem), "%s", problem.text);
    session *trial = loader_create_session(&game, &(session_config){ .dry_run = true }, &problem);
    cr_assert(trial && !tick(trial));
    loader_destroy_session(trial);
    loader_close(&game);
}

Test(errors, a_script_can_tell_a_dry_run_and_why_it_stops)
{
    file_write("game.lua",
               PREAMBLE "function game.start() print(tw.is_dry_run(), tw.stop_reason()) "
                        "end game.stop = game.start");
    cr_assert(runs("game.lua"), "%s", problem.text);
    cr_assert(loader_open(&game, "game.lua", &problem), "%s", problem.text);
    session_config trial = { .dry_run = true, .log = keep_line };
    loader_destroy_session(loader_create_session(&game, &trial, &problem));
    loader_close(&game);
    cr_assert_str_eq(logged, "false nil\nfalse shutdown\ntrue nil\ntrue dry_run\n");
}

Test(errors, a_finalizer_cannot_reach_a_world_that_is_gone)
{
    file_write("game.lua",
               PREAMBLE "function game.start() local view = tw.spawn { tw_view = true }.tw_view\n"
                        "kept = newproxy(true) getmetatable(kept).__gc = function()\n"
                        "print(pcall(function() view.x = 1 end)) end end");
    cr_assert(runs("game.lua"), "%s", problem.text);
    assert_contains(logged, "false game.lua:4: there is no world");
}

Test(errors, sessions_share_nothing_but_the_code_that_was_loaded)
{
    file_write("module.lua", "return 7");
    file_write("game.lua",
               PREAMBLE "count = require 'module' tw.system('s', {}, function()\n"
                        "count = count + 1 assert(count < 9) print(math.random(1e9)) end)");
    cr_assert(loader_open(&game, "game.lua", &problem), "%s", problem.text);
    file_write("module.lua", "a syntax error");
    session *sessions[] = { create(1), create(1), create(2) };
    long drawn[COUNT_OF(sessions)];
    for (size_t i = 0; i < COUNT_OF(sessions); i++) {
        logged[0] = '\0';
        cr_assert(sessions[i] && tick(sessions[i]), "%s", problem.text);
        drawn[i] = strtol(logged, NULL, 10);
        cr_assert_not(tick(sessions[i]));
        loader_destroy_session(sessions[i]);
    }
    cr_assert(drawn[0] == drawn[1] && drawn[0] != drawn[2]);
    loader_close(&game);
}

Test(errors, an_unknown_option_of_an_event_is_only_a_warning_as_version_1_0_ignored_it)
{
    file_write("game.lua",
               PREAMBLE "tw.event('Hit', {}, { sync = 'all' }) tw.event('Miss', {}, 7)");
    cr_assert(runs("game.lua"), "%s", problem.text);
    assert_contains(logged, "game.lua:2: the event Hit has no option sync");
}
