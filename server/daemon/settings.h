/* The daemon's settings, read from flags, environment variables and the config file. */
#ifndef SERVER_DAEMON_SETTINGS_H
#define SERVER_DAEMON_SETTINGS_H

#include "common/cli/options.h"
#include "common/tickets/ticket.h"
#include "server/admin/admin.h"
#include "server/daemon/web_settings.h"

typedef struct daemon_settings {
    option_list game_settings, advertised;
    manager_config sessions; /* points into this struct */
    bool has_admin;
    admin_config admin_port; /* also points into this struct */
    web_settings web;
    const char *ticket_secret_file, *admin_token_file, *backend_token_file;
    ticket_secret secret, admin_token, backend_token;
    const char *import;
    bool watch, agones;
    bool check_only, check_saves, check_replay;
    char default_record_dir[PATH_MAX];
} daemon_settings;

/* Also configures the log. Exits after --help or --version, and on a usage error. */
void settings_read(daemon_settings *self, int argc, char **argv);
bool settings_read_secret_files(daemon_settings *self, error *problem);

#endif
