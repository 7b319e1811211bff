/* What the operator can choose, and the one table of options that fills it in. */
#ifndef SERVER_DAEMON_SETTINGS_H
#define SERVER_DAEMON_SETTINGS_H

#include "server/cli/options.h"

typedef struct daemon_settings {
    const char *game;
    option_list game_settings;
    host_port listen;
    uint32_t workers;
    uint32_t max_players;
    uint32_t max_sessions;
    double client_timeout_s;
    double empty_timeout_s;
    uint64_t seed;
    uint32_t log_level;
} daemon_settings;

/* Exits after --help or --version, and on wrong usage. */
void settings_read(daemon_settings *self, int argc, char **argv);

#endif
