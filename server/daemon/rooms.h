/* The table of named sessions. It creates them, ticks them on the workers at their deadlines and
 * ends them. Call it from the loop's thread. */
#ifndef SERVER_DAEMON_ROOMS_H
#define SERVER_DAEMON_ROOMS_H

#include "server/daemon/settings.h"
#include "server/net/net.h"

#include <tickwire/game.h>

typedef struct rooms rooms;

/* Opens the port, starts the workers and creates the default session. The settings and the game
 * must last until the loop ends. On failure the loop must still be run, to free what was made. */
rooms *rooms_open(uv_loop_t *loop, const daemon_settings *settings, const tw_game *game,
                  error *problem);

/* Gives every client the reason and ends every session. The table frees itself as the loop runs
 * on, and the loop ends when all is done. */
void rooms_close(rooms *self, const char *reason);

net_stats rooms_net_statistics(const rooms *self);

#endif
