#include "server/daemon/settings.h"

#include "protocol/base/random.h"
#include "server/cli/clock.h"
#include "server/cli/log.h"
#include "server/net/net.h"
#include "server/workers/workers.h"

#include <string.h>

enum { MAX_SESSIONS = 4096, DAY_S = 24 * 60 * 60 };

static void check_game_settings(const program_spec *program, const option_list *settings)
{
    for (const char *const *setting = settings->items; *setting; setting++)
        if (**setting == '=' || !strchr(*setting, '='))
            options_refuse(program, "bad --set '%.100s': expected KEY=VALUE", *setting);
}

void settings_read(daemon_settings *self, int argc, char **argv)
{
    uint32_t cores = uv_available_parallelism();
    *self = (daemon_settings){ .workers = cores < WORKERS_MAX ? cores : WORKERS_MAX,
                               .seed = random_mix(clock_now_ns()) };

    const option_spec options[] = {
        { "game", "NAME|PATH", "The game to host", "arena", .text = &self->game },
        { "set", "KEY=VALUE", "One of the game's settings; may be repeated",
          .list = &self->game_settings },
        { "listen", "HOST:PORT", "The UDP address; port 0 picks a free one", "127.0.0.1:7777",
          .address = &self->listen },
        { "workers", "N", "Threads that run ticks (default: one for each core)",
          .count = &self->workers, .min = 1, .max = WORKERS_MAX },
        { "max-players", "N", "Players in all sessions together", "1024",
          .count = &self->max_players, .min = 1, .max = NET_MAX_CLIENTS },
        { "max-sessions", "N", "Sessions, the default one included", "256",
          .count = &self->max_sessions, .min = 1, .max = MAX_SESSIONS },
        { "client-timeout", "S", "Drop a client after this long a silence", "10",
          .number = &self->client_timeout_s, .min = 2, .max = 3600 },
        { "empty-timeout", "S", "End a named session that stands empty this long", "30",
          .number = &self->empty_timeout_s, .max = DAY_S },
        { "seed", "N", "For the game's random numbers (default: a new one each run)",
          .wide = &self->seed },
        { "log-level", "LEVEL", "The least that is logged", "info", .choice = &self->log_level,
          .choices = log_level_names },
        { 0 },
    };
    const program_spec program = { "tickwired", "Hosts a multiplayer game.", options };
    options_parse(&program, argc, argv);
    check_game_settings(&program, &self->game_settings);
}
