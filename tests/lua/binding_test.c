/* The client binding, against games in Lua. */
#include "server/session/session.h"
#include "tests/lua/hosted.h"
#include "tests/support/await.h"
#include "tests/support/interpreter.h"

TestSuite(binding, .fini = hosted_close);

typedef struct program {
    lua_State *lua;
    bool done;
} program;

static void run_frame(void *context, tw_client *client)
{
    (void)client;
    program *self = context;
    interpreter_run(self->lua, "return frame()");
    self->done = lua_toboolean(self->lua, -1);
    lua_pop(self->lua, 1);
}

static void play(rig *game, const char *name)
{
    program client = { interpreter_open(), false };
    rig_client *joined = rig_join(game, &(rig_client_options){ .client.name = "Ada",
                                                               .link = { .delay_us = 50000 },
                                                               .frame_rate = 60,
                                                               .frame = run_frame,
                                                               .context = &client });
    lua_pushstring(client.lua, name);
    lua_pushlightuserdata(client.lua, rig_mirror(joined));
    interpreter_run(client.lua, "frame = require('run_client')(...)");
    lua_pop(client.lua, 1);
    for (int tick = 0; tick < 1000 && !client.done; tick++) {
        rig_step(game);
        if (rig_state(joined) == TW_CLOSED) /* the rig runs no more frames for it */
            run_frame(&client, NULL);
    }
    cr_assert(client.done);
    lua_close(client.lua);
}

Test(binding, its_declarations_are_those_of_the_headers)
{
    lua_State *lua = interpreter_open();
    lua_pushliteral(lua, SOURCE_FOLDER);
    interpreter_run(lua, "return require('declarations')(...)");
    cr_assert_gt(lua_tointeger(lua, -1), 30);
    lua_close(lua);
}

Test(binding, the_example_is_predicted_without_a_correction)
{
    play(hosted_open("examples/lua/game.lua", NULL), "coin_rush");
}

Test(binding, values_of_every_kind_make_the_round_trip)
{
    rig *game = hosted_open("tests/lua/games/lobby.lua", NULL);
    play(game, "lobby");
    cr_assert_eq(session_statistics(rig_session(game)).saves_asked, 1);
}

Test(binding, lists_are_sent_predicted_and_read_by_their_former_names)
{
    play(hosted_open("tests/lua/games/lists.lua", NULL), "lists");
}

Test(binding, requests_payloads_profiles_and_predicted_spawns_work_at_both_ends)
{
    play(hosted_open("tests/lua/games/messages.lua", NULL), "messages");
}
