#include "server/daemon/web_settings.h"

#include "common/cli/installation.h"

#include <libgen.h>
#include <strings.h>
#include <sys/stat.h>

enum { WEB_DEFAULT_PORT = 8080 };

/* An empty value cancels one that a variable or the config file gave. */
static void cancel_if_empty(const char **value)
{
    if (*value && !**value)
        *value = NULL;
}

/* Bundled games share one folder, so each has its page elsewhere. */
static const char *find_default_root(web_settings *self, const char *prefix, const char *game)
{
    char path[PATH_MAX];
    if (loader_is_bundled(game))
        snprintf(self->default_root, PATH_MAX, "%s/share/tickwire/games/%s/web", prefix, game);
    else if (loader_locate(game, path, &(error){ 0 }))
        snprintf(self->default_root, PATH_MAX, "%s/web", dirname(path));
    struct stat status;
    bool exists = stat(self->default_root, &status) == 0 && S_ISDIR(status.st_mode);
    return exists ? self->default_root : NULL;
}

void web_settings_apply(web_settings *self, const manager_config *sessions,
                        const program_spec *program)
{
    web_config *port = &self->port;
    cancel_if_empty(&self->address);
    cancel_if_empty(&port->root);
    cancel_if_empty(&port->cert_file);
    cancel_if_empty(&port->key_file);
    if (!self->address && (port->root || port->cert_file || port->key_file || self->origins.count ||
                           self->proxies.count))
        options_refuse(program, "the --web-... options need --web HOST:PORT, or --web off");
    if (!self->address || strcasecmp(self->address, "off") == 0) {
        self->address = NULL;
        return;
    }
    error problem;
    if (!address_parse(self->address, WEB_DEFAULT_PORT, &port->listen, &problem))
        options_refuse(program, "bad --web '%.100s': %s", self->address, problem.text);
    if (!port->cert_file != !port->key_file)
        options_refuse(program, "give both --web-cert-file and --web-key-file, or neither");

    const char *prefix = installation_prefix();
    snprintf(self->client_root, PATH_MAX, "%s/share/tickwire/client", prefix);
    port->client_root = self->client_root;
    port->root = port->root ? port->root : find_default_root(self, prefix, sessions->game);
    port->origins = self->origins.items;
    port->proxies = self->proxies.items;
    port->limits = &sessions->port;
}
