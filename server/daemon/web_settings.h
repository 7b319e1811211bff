/* The settings of the web port, and where it finds its files by default. */
#ifndef SERVER_DAEMON_WEB_SETTINGS_H
#define SERVER_DAEMON_WEB_SETTINGS_H

#include "common/cli/options.h"
#include "server/hosting/manager.h"
#include "server/web/web.h"

typedef struct web_settings {
    const char *address; /* NULL if there is no web port */
    option_list origins, proxies;
    web_config port; /* points into this struct */
    char default_root[PATH_MAX], client_root[PATH_MAX];
} web_settings;

/* Completes `port` once the options are read. Exits on a usage error. */
void web_settings_apply(web_settings *self, const manager_config *sessions,
                        const program_spec *program);

#endif
