/* What the operator can choose, and the one table of options that fills it in. */
#ifndef SERVER_DAEMON_SETTINGS_H
#define SERVER_DAEMON_SETTINGS_H

#include "common/cli/options.h"
#include "common/tickets/secret.h"
#include "server/admin/admin.h"

typedef struct daemon_settings {
    option_list game_settings;
    manager_config sessions; /* points into this struct */
    bool has_admin;
    admin_config admin_port; /* likewise */
    const char *ticket_secret_file, *admin_token_file;
    ticket_secret secret, admin_token;
    bool watch;
    bool check_only;
} daemon_settings;

/* Sets up the log too. Exits after --help or --version, and on wrong usage. */
void settings_read(daemon_settings *self, int argc, char **argv);

/* Reads the files that hold secrets. */
bool settings_read_secrets(daemon_settings *self, error *problem);

#endif
