/* A client that hangs up while its session starts. The harness's sessions start in no time. */
#include "common/tickets/ticket.h"
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <string.h>
#include <time.h>

TestSuite(hang_up, .init = scratch_enter, .fini = scratch_remove);

#define SECRET "0123456789abcdef0123456789abcdef"

static const char slow_game[] = "local tw = require 'tickwire'\n"
                                "local game = tw.game { name = 'slow', settings = { slow = 0 }, "
                                "client_sessions = { 'create', 'match' }, "
                                "client_settings = { 'slow' } }\n"
                                "function game.setup()\n"
                                "    if tw.setting 'slow' == 0 then return end\n"
                                "    io.open('building', 'w'):close()\n"
                                "    while not io.open 'built' do os.execute 'sleep 0.02' end\n"
                                "end\n";

Test(hang_up, it_has_used_its_ticket)
{
    static process server;
    file_write("game.lua", slow_game);
    file_write("secret", SECRET);
    START_DAEMON(&server, "--game", "game.lua", "--ticket-secret-file", "secret");
    char ticket[TICKET_CAPACITY];
    cr_assert(ticket_issue(&(ticket_request){ "ann", "tickwire", "*", .expires = time(NULL) + 600 },
                           &(ticket_secret){ strlen(SECRET), SECRET }, ticket, &(error){ 0 }));

    tw_client_options options = { server.address, .ticket = ticket,
                                  .find = "{\"create\":{\"slow\":1}}" };
    tw_client *first = player_connect(&options);
    AWAIT(file_exists("building"), players_poll());
    player_leave(first);

    options.find = "{\"list\":{}}";
    cr_assert_eq(expect_closed(player_connect(&options), "used already"), TW_CAUSE_TICKET);
    file_write("built", "");
    players_leave();
    process_stop(&server);
}
