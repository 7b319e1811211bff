/* Runs the tutorial's game in a world without a session. Its system must run, and every function
 * that needs a session must fail with an error that says so. */
#include "expect.h"

#include <string.h>
#include <tickwire/game.h>

extern const tw_game tw_game_description;

static void expect_refusal(tw_world *world, const char *function)
{
    const char *message = tw_world_error(world);
    if (message && strstr(message, function) && strstr(message, "session hosts"))
        return;
    fprintf(stderr, "%s gave: %s\n", function, message ? message : "no error");
    exit(EXIT_FAILURE);
}

#define REFUSED(function, ...) (function(world, __VA_ARGS__), expect_refusal(world, #function))

static void session_functions_are_refused(tw_world *world, tw_entity dot, const tw_component *kind)
{
    tw_hit hit;
    char value[64] = { 0 };
    REFUSED(tw_player_connection, dot);
    REFUSED(tw_kick, dot, "reason");
    REFUSED(tw_event_send, dot, kind, value);
    REFUSED(tw_event_send_all, kind, value);
    REFUSED(tw_event_send_seen, dot, kind, value);
    REFUSED(tw_session_configure, &(tw_session_options){ .tick_rate = 10 });
    REFUSED(tw_session_end, "reason");
    REFUSED(tw_setting_text, "key");
    REFUSED(tw_setting_number, "key", 0, 1);
    REFUSED(tw_log, "text");
    REFUSED(tw_teleport, dot);
    REFUSED(tw_rewind_search, dot, &hit, 1, .radius = 1);
    REFUSED(tw_rewind_get, dot, dot, kind, value);
    tw_session_name(world);
    expect_refusal(world, "tw_session_name");
    tw_session_save(world);
    expect_refusal(world, "tw_session_save");
    tw_session_stop_reason(world);
    expect_refusal(world, "tw_session_stop_reason");
}

int main(void)
{
    const tw_game *game = &tw_game_description;
    tw_world *world =
        tw_world_create(&(tw_world_options){ .components = game->components, .dt = 0.5 }, NULL, 0);
    EXPECT(world);
    game->setup(world);

    tw_entity dot = tw_spawn(world, { game->position, NULL }, { game->input, NULL });
    EXPECT(tw_entity_set_field(world, dot, "Stick.x", &(tw_value){ TW_F64, .as.number = 1 }));
    EXPECT(tw_world_step(world));
    tw_value x;
    EXPECT(tw_entity_get_field(world, dot, "Position.x", &x));
    EXPECT(x.as.number == 4); /* half a second at the game's speed of 8 */
    EXPECT(!tw_session_is_dry_run(world) && !tw_world_error(world));

    session_functions_are_refused(world, dot, game->input);
    tw_world_destroy(world);
    return 0;
}
