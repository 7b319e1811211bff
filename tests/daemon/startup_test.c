/* Starting tickwired with good and bad options. Each error must be one line that names its
 * cause. */
#include "tests/support/tickwired.h"

#include <unistd.h>

static const char not_a_game[] = LIBRARIES_FOLDER "/libtickwire_client.so";
static const char probe_path[] = GAMES "probe.so";

static process server, second;

#define EXPECT_FAILURE(status, cause, ...)                                                  \
    (START(&server, "tickwired", "--listen", "127.0.0.1:0", "--admin", "off", __VA_ARGS__), \
     process_expect_failure(&server, status, cause))

Test(startup, help_and_version_go_to_standard_output)
{
    START(&server, "tickwired", "--help");
    cr_assert_eq(process_wait(&server), 0);
    assert_contains(process_output(&server), "--listen HOST:PORT");
    START(&server, "tickwired", "--version");
    cr_assert_eq(process_wait(&server), 0);
    assert_contains(process_output(&server), "tickwired 1.");
}

Test(startup, a_bad_option_is_named)
{
    EXPECT_FAILURE(2, "unknown option --turbo", "--turbo");
    EXPECT_FAILURE(2, "--game needs a value", "--game");
    EXPECT_FAILURE(2, "bad --workers '0'", "--workers", "0");
    EXPECT_FAILURE(2, "bad --max-players '60001'", "--max-players", "60001");
    EXPECT_FAILURE(2, "bad --listen 'a?b'", "--listen", "a\nb");
    EXPECT_FAILURE(2, "bad --set 'worlds'", "--set", "worlds");
}

Test(startup, a_bad_setting_is_named)
{
    EXPECT_FAILURE(1, "colour", "--game", "probe", "--set", "colour=red");
    EXPECT_FAILURE(1, "worlds", "--game", "probe", "--set", "worlds=many");
}

Test(startup, a_port_in_use_is_named)
{
    START_DAEMON(&server, "--game", "probe");
    START(&second, "tickwired", "--game", "probe", "--listen", server.address);
    process_expect_failure(&second, 1, "Address already in use");
    assert_contains(process_log(&second), server.address);
    process_stop(&server);
}

Test(startup, a_game_that_cannot_be_loaded_is_named, .init = scratch_enter, .fini = scratch_remove)
{
    EXPECT_FAILURE(1, "cannot find the game 'chess'", "--game", "chess");
    file_write("text.so", "not a library");
    EXPECT_FAILURE(1, "cannot load the game", "--game", "text.so");
    EXPECT_FAILURE(1, "has no TW_GAME", "--game", not_a_game);
    EXPECT_FAILURE(1, "tw_from_the_future", "--game", "too_new");
}

Test(startup, a_game_is_found_by_its_path_or_its_file_name)
{
    START_DAEMON(&server, "--game", probe_path);
    process_stop(&server);
    cr_assert_eq(chdir(GAMES), 0);
    START_DAEMON(&server, "--game", "probe.so");
    process_stop(&server);
}
