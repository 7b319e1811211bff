#include "server/web/web.h"

#include "protocol/udp/socket_address.h"
#include "server/web/http_server.h"
#include "server/web/origins.h"
#include "server/web/proxies.h"
#include "server/web/static_files.h"
#include "server/web/websocket_server.h"
#include "server/web/webtransport_server.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    PORT_ATTEMPTS = 32,
    SPARE_DESCRIPTORS = 256, /* for saves, games and the admin port */
    MIN_HTTP_CONNECTIONS = 32,
};

struct web {
    net_address address;
    int listener;
    web_site site;
    connection_queue websockets;
    http_server *http;
};

/* Checking. */

static bool check_each(const char *const *values, bool (*check)(const char *, error *),
                       const char *option, error *problem)
{
    for (; *values; values++)
        if (!check(*values, problem))
            return error_fail(problem, "bad %s '%.100s': %s", option, *values, problem->text);
    return true;
}

static bool check_root(const char *root, const char *const *secrets, size_t secret_count,
                       error *problem)
{
    struct stat status;
    int failure = stat(root, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (failure)
        return error_fail(problem, "bad --web-root '%.150s': %s", root, strerror(failure));
    for (size_t i = 0; i < secret_count; i++)
        if (secrets[i] && static_file_is_exposed(root, secrets[i]))
            return error_fail(problem,
                              "anyone could download %.90s, since it is in the web root %.90s",
                              secrets[i], root);
    return true;
}

static bool resolve(const host_port *listen, net_address *address, error *problem)
{
    return socket_resolve(listen, address, problem) ||
           error_fail(problem, "cannot find the web address %.100s: %s", listen->host,
                      problem->text);
}

bool web_check(const web_config *config, const char *const *secrets, size_t secret_count,
               error *problem)
{
    if (!check_each(config->origins, origin_check, "--web-origin", problem) ||
        !check_each(config->proxies, proxy_check, "--web-proxy", problem) ||
        (config->root && !check_root(config->root, secrets, secret_count, problem)) ||
        !resolve(&config->listen, &(net_address){ 0 }, problem))
        return false;
    certificate_store *tried = certificates_open(config, time(NULL), problem);
    bool works = tried;
    certificates_close(tried);
    return works;
}

/* Opening. */

/* Raises the limit on open files. Returns how many HTTP connections fit under it beside the
 * WebSockets, so that neither can take a descriptor that a save needs. Zero if too few. */
static uint32_t budget_descriptors(const connections_config *limits, error *problem)
{
    struct rlimit limit = { 0 };
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
    getrlimit(RLIMIT_NOFILE, &limit);

    rlim_t reserved =
        websocket_server_max_sockets(limits) + CONNECTION_QUEUE_CAPACITY + SPARE_DESCRIPTORS;
    rlim_t needed = reserved + MIN_HTTP_CONNECTIONS * HTTP_DESCRIPTORS_PER_CONNECTION;
    if (limit.rlim_cur < needed)
        return error_fail(problem, "--max-players %u needs %ju open files, but `ulimit -Hn` is %ju",
                          limits->max_clients, (uintmax_t)needed, (uintmax_t)limit.rlim_cur);
    rlim_t fitting = (limit.rlim_cur - reserved) / HTTP_DESCRIPTORS_PER_CONNECTION;
    return fitting < HTTP_MAX_CONNECTIONS ? (uint32_t)fitting : HTTP_MAX_CONNECTIONS;
}

/* The same number must be free for UDP, which WebTransport uses. */
static bool listen_on_tcp(web *self, error *problem)
{
    net_address asked = self->address;
    for (int attempt = 0; self->listener < 0 && attempt < PORT_ATTEMPTS; attempt++) {
        self->address = asked;
        int udp = socket_open_bound(&self->address, SOCK_DGRAM);
        if (udp < 0)
            return error_fail(problem, "for UDP: %s", strerror(errno));
        self->listener = socket_open_bound(&self->address, SOCK_STREAM);
        error_set(problem, "%s", strerror(errno));
        close(udp);
    }
    return self->listener >= 0 &&
           (listen(self->listener, SOMAXCONN) == 0 || error_fail(problem, "%s", strerror(errno)));
}

static bool add_webtransport(web *self, net *players, error *problem)
{
    webtransport_server *opened = webtransport_server_open(&self->address, self->site.config,
                                                           self->site.certificates, problem);
    if (!opened)
        return error_fail(problem, "for UDP: %s", problem->text);
    self->site.webtransport_port = webtransport_server_port(opened);
    return net_add(players, webtransport_server_as_transport(opened), problem);
}

static bool add_transports(web *self, net *players, error *problem)
{
    server_transport opened;
    return websocket_server_open(&opened, &self->websockets, self->site.config->limits, problem) &&
           net_add(players, opened, problem) && add_webtransport(self, players, problem);
}

static bool start(web *self, net *players, error *problem)
{
    const web_config *config = self->site.config;
    if (!connection_queue_init(&self->websockets, problem))
        return false;
    uint32_t max_connections = budget_descriptors(config->limits, problem);
    if (!max_connections || !resolve(&config->listen, &self->address, problem))
        return false;
    self->site.is_on_loopback = net_address_is_loopback(&self->address);
    self->site.certificates = certificates_open(config, time(NULL), problem);
    if (!self->site.certificates || !listen_on_tcp(self, problem) ||
        !add_transports(self, players, problem))
        return false;
    self->http =
        http_server_start(self->listener, max_connections, &self->site, &self->websockets, problem);
    return self->http;
}

bool web_open(web **opened, const web_config *config, net *players, error *problem)
{
    web *self = *opened = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return false;
    self->listener = -1;
    self->site.config = config;
    return start(self, players, problem) ||
           error_fail(problem, "cannot open the web port %.100s:%u: %s", config->listen.host,
                      config->listen.port, problem->text);
}

uint16_t web_port(const web *self)
{
    return self->address.port;
}

void web_close(web *self)
{
    if (!self)
        return;
    http_server_stop(self->http);
    if (self->listener >= 0)
        close(self->listener);
    connection_queue_free(&self->websockets);
    certificates_close(self->site.certificates);
    free(self);
}
