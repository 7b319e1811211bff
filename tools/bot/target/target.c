#include "tools/bot/target/target.h"

#include "tools/bot/target/websocket_client.h"
#include "tools/bot/target/webtransport_client.h"

#include <pthread.h>
#include <strings.h>

static const bot_transport *const transports[] = {
#ifdef TICKWIRE_WEB
    &websocket_plain,
    &websocket_secure,
    &webtransport_https,
#endif
    NULL,
};

static const bot_transport *find_transport(const char *url, error *problem)
{
    error_set(problem, "expected HOST:PORT");
    for (const bot_transport *const *each = transports; *each; each++) {
        if (strncasecmp(url, (*each)->scheme, strlen((*each)->scheme)) == 0)
            return *each;
        error_set(problem, "%s or %sHOST:PORT", problem->text, (*each)->scheme);
    }
    return NULL;
}

static bool parse_url(bot_target *self, const char *url, error *problem)
{
    self->via = find_transport(url, problem);
    if (!self->via)
        return false;
    const char *authority = url + strlen(self->via->scheme);
    size_t length = strcspn(authority, "/");
    if (authority[length] && authority[length + 1])
        return error_fail(problem, "expected a URL with no path");
    snprintf(self->address, sizeof self->address, "%.*s", (int)length, authority);
    return address_parse(self->address, self->via->default_port, &self->server, problem);
}

bool target_parse(bot_target *self, const char *text, error *problem)
{
    if (strstr(text, "://") ? !parse_url(self, text, problem)
                            : !address_parse(text, ADDRESS_DEFAULT_PORT, &self->server, problem))
        return false;
    snprintf(self->address, sizeof self->address, "%s:%u", self->server.host, self->server.port);
    return true;
}

bool target_prepare(bot_target *self, error *problem)
{
    return !self->via || !self->via->prepare || self->via->prepare(self, problem);
}

void target_release(bot_target *self)
{
    if (self->shared)
        self->via->release(self);
    self->shared = NULL;
    if (self->next)
        target_release(self->next);
    free(self->next);
    self->next = NULL;
}

static bot_target *find_or_add(bot_target *last, const host_port *server, error *problem)
{
    for (; strcmp(last->server.host, server->host) != 0 || last->server.port != server->port;
         last = last->next) {
        if (last->next)
            continue;
        bot_target added = { last->via, *server, .ca_file = last->ca_file };
        snprintf(added.address, sizeof added.address, "%s:%u", server->host, server->port);
        if (!target_prepare(&added, problem) ||
            !(last->next = allocate_or_fail(sizeof added, problem))) {
            target_release(&added);
            return NULL;
        }
        *last->next = added;
    }
    return last;
}

const bot_target *target_follow(const bot_target *first, const char *url, error *problem)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    host_port server;
    if (!address_parse_url(url, &server, problem))
        return NULL;
    pthread_mutex_lock(&lock);
    const bot_target *found = find_or_add((bot_target *)first, &server, problem);
    pthread_mutex_unlock(&lock);
    return found;
}

tw_client *target_connect(const bot_target *self, const tw_client_options *options)
{
    return self->via ? client_connect(options, sizeof *options, self->via->open, (void *)self)
                     : tw_client_connect(options);
}

int target_descriptor(const bot_target *self, const tw_client *client)
{
    if (!self->via)
        return (int)tw_client_socket(client);
    const transport *opened = client_transport(client);
    return opened ? self->via->descriptor(opened) : -1;
}

error target_failure(const bot_target *self, const tw_client *client)
{
    const transport *opened = self->via && self->via->failure ? client_transport(client) : NULL;
    const char *cause = opened ? self->via->failure(opened) : "";
    error reason;
    if (*cause)
        error_set(&reason, "cannot reach %s%s: %s", self->via->scheme, self->address, cause);
    else
        error_set(&reason, "%s", tw_client_error(client));
    return reason;
}
