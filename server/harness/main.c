/* tickwire-test: runs a game's tests, with real sessions and clients in one process. */
#include "common/cli/options.h"
#include "server/harness/failure.h"
#include "server/harness/lua/lua_tests.h"
#include "server/harness/test_list.h"

#include <stdio.h>

static const char summary[] =
    "Runs a game's tests, each with a real server and real clients on a virtual clock. The file is "
    "in Lua, or is a shared library that has a game and its tests. The results are printed as TAP.";

static loaded_game *open_game(const char *game)
{
    error problem;
    loaded_game *code = loader_open_shared(game, &(game_files){ 0 }, &problem);
    if (!code)
        test_fail("tickwire-test: %s", problem.text);
    return code;
}

static loaded_game *open_game_beside(const char *file)
{
    char path[PATH_MAX];
    const char *slash = strrchr(file, '/');
    snprintf(path, sizeof path, "%.*sgame.lua", slash ? (int)(slash + 1 - file) : 0, file);
    return open_game(path);
}

int main(int argc, char **argv)
{
    static test_run_options run;
    const char *file = NULL, *game = NULL;
    const option_spec options[] = {
        { "file", "FILE", "The tests", "test.lua", .text = &file, .positional = true },
        { "game", "NAME|PATH", "The game of tests in Lua (default: game.lua beside them)",
          .text = &game },
        { "filter", "TEXT", "Run only the tests whose names have this in them",
          .text = &run.filter },
        { "seed", "N", "For the game, the network and the server", "1", .wide = &run.seed },
        { "timeout", "S", "Fail a test that takes this long in real time; 0 for no limit", "60",
          .count = &run.timeout_s, .max = 86400 },
        { "verbose", .help = "Print the log of a test that passes too", .flag = &run.verbose },
        { 0 },
    };
    const program_spec program = { "tickwire-test", summary, options };
    options_parse(&program, argc, argv);

    log_set_level(LOG_DEBUG); /* which has the calls that fail */

    /* A child must inherit no unwritten output, and keeps what it prints in order with its log. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (loader_is_script(file)) {
        lua_tests_load(file);
        run.code = game ? open_game(game) : open_game_beside(file);
    } else if (strrchr(file, '.') && strcmp(strrchr(file, '.'), ".c") == 0) {
        options_refuse(&program,
                       "compile %.100s and the game into one shared library, and give that", file);
    } else if (loader_is_bundled(file) || !strrchr(file, '.')) {
        options_refuse(&program, "give a file of tests, such as %.100s/test.lua", file);
    } else if (game) {
        options_refuse(&program, "--game is for tests in Lua: a library has its own game");
    } else {
        run.code = open_game(file);
    }
    return test_list_run(&run) ? EXIT_SUCCESS : EXIT_FAILURE;
}
