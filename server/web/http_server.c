#include "server/web/http_server.h"

#include "common/base/map.h"
#include "common/cli/clock.h"
#include "protocol/udp/socket_address.h"
#include "server/web/proxies.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#define TLS_PRIORITIES "-VERS-TLS1.0:-VERS-TLS1.1" /* after the system's own */

enum {
    REQUEST_MEMORY_BYTES = 32 * 1024, /* libmicrohttpd's for a connection, which bounds headers */
    SWEEP_INTERVAL_MS = 1000,
    EVENTS_PER_WAIT = 64,
    ACCEPTS_PER_WAIT = 32,
};

/* What an event is for, if it is not the index of a relay. */
enum { TAG_LISTENER = HTTP_MAX_CONNECTIONS, TAG_LIBRARY, TAG_STOP };

struct http_server {
    const web_site *site;
    connection_queue *websockets;
    int listener, epoll, stop_signal;
    bool accepting;
    gnutls_priority_t priorities;
    struct MHD_Daemon *library;
    pthread_t thread;
    uint64_t now_us, swept_us;
    refusal_log refusals;

    hash_map by_library_end; /* the descriptor, which is never zero, to the relay's index */
    uint32_t max_relays;
    relay relays[HTTP_MAX_CONNECTIONS];
};

static bool watch(const http_server *self, int descriptor, uint32_t events, uint32_t tag)
{
    return epoll_ctl(self->epoll, EPOLL_CTL_ADD, descriptor,
                     &(struct epoll_event){ events, { .u32 = tag } }) == 0;
}

static void unwatch(const http_server *self, int descriptor)
{
    epoll_ctl(self->epoll, EPOLL_CTL_DEL, descriptor, NULL);
}

/* Relays. */

static relay *find_relay(http_server *self, int library_end)
{
    uint32_t index = map_get(&self->by_library_end, (uint64_t)library_end);
    return index == MAP_ABSENT ? NULL : &self->relays[index];
}

static void end_relay(http_server *self, relay *ended, relay_outcome outcome)
{
    if (find_relay(self, ended->library_end) == ended)
        map_remove(&self->by_library_end, (uint64_t)ended->library_end);
    unwatch(self, ended->client.stream->socket);
    unwatch(self, ended->inner);
    if (outcome == RELAY_UPGRADED)
        connection_queue_put(self->websockets, &ended->client);
    relay_close(ended);
}

static void pump(http_server *self, relay *ready)
{
    relay_outcome outcome = ready->client.stream ? relay_pump(ready, self->now_us) : RELAY_WAITING;
    if (outcome != RELAY_WAITING)
        end_relay(self, ready, outcome);
}

/* With every relay in use, the one that has waited longest gives way. So connections that only sit
 * there keep nobody out. NULL if the address has too many already. */
static relay *choose_relay(http_server *self, const net_address *address)
{
    const web_config *config = self->site->config;
    relay *chosen = self->relays;
    uint32_t same_address = 0;
    for (relay *each = self->relays; each < self->relays + self->max_relays; each++) {
        same_address +=
            each->client.stream && net_address_same_host(&each->client.address, address);
        if (each->answered_us < chosen->answered_us) /* zero if it is not in use */
            chosen = each;
    }
    uint32_t limit = config->limits->max_per_address;
    if (limit && same_address >= limit && !net_address_is_exempt(address) &&
        !proxy_is_trusted(config, address))
        return NULL;
    if (chosen->client.stream)
        end_relay(self, chosen, RELAY_FINISHED);
    return chosen;
}

static gnutls_session_t start_tls(const http_server *self, const certificate *presented)
{
    gnutls_session_t tls;
    if (gnutls_init(&tls, GNUTLS_SERVER | GNUTLS_NONBLOCK) < 0)
        return NULL;
    if (gnutls_priority_set(tls, self->priorities) == 0 &&
        gnutls_credentials_set(tls, GNUTLS_CRD_CERTIFICATE, certificate_credentials(presented)) ==
            0)
        return tls;
    gnutls_deinit(tls);
    return NULL;
}

/* Takes over the socket, even if it fails. */
static bool open_client(const http_server *self, web_connection *client, int socket)
{
    if (self->site->config->cert_file)
        client->presented = certificate_acquire(self->site->certificates);
    gnutls_session_t tls = client->presented ? start_tls(self, client->presented) : NULL;
    if (tls || !client->presented)
        client->stream = tcp_stream_create(socket, tls);
    else
        close(socket);
    return client->stream;
}

static void start_relay(http_server *self, relay *started, int socket, const net_address *address)
{
    web_connection client = { .address = *address };
    if (!open_client(self, &client, socket) || !relay_open(started, &client, self->now_us)) {
        web_connection_close(&client);
        return;
    }
    uint32_t index = (uint32_t)(started - self->relays), events = EPOLLIN | EPOLLOUT | EPOLLET;
    const struct sockaddr unnamed = { .sa_family = AF_UNIX };
    /* libmicrohttpd closes its end, even if it fails. */
    if (MHD_add_connection(self->library, started->library_end, &unnamed, sizeof unnamed) !=
            MHD_YES ||
        !map_put(&self->by_library_end, (uint64_t)started->library_end, index) ||
        !watch(self, socket, events, index) || !watch(self, started->inner, events, index))
        end_relay(self, started, RELAY_FINISHED);
}

static void accept_clients(http_server *self)
{
    for (int i = 0; i < ACCEPTS_PER_WAIT; i++) {
        socket_address from = { 0 };
        int socket = accept4(self->listener, &from.any, &(socklen_t){ sizeof from },
                             SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket < 0) {
            /* Out of descriptors, the listener stays readable. The next sweep tries again. */
            self->accepting = errno == EAGAIN || errno == ECONNABORTED;
            if (!self->accepting)
                unwatch(self, self->listener);
            return;
        }
        net_address address = socket_address_read(&from.any);
        relay *chosen = choose_relay(self, &address);
        if (chosen)
            start_relay(self, chosen, socket, &address);
        else
            close(socket);
    }
}

/* libmicrohttpd's callbacks. */

typedef struct request_state {
    bool has_headers;
    char target[];
} request_state;

static void *on_target(void *context, const char *target, struct MHD_Connection *connection)
{
    (void)context, (void)connection;
    size_t size = target ? strlen(target) + 1 : 1;
    request_state *state = calloc(1, sizeof *state + size);
    if (state && target)
        memcpy(state->target, target, size);
    return state;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code)
{
    (void)context, (void)connection, (void)code;
    free(*state);
    *state = NULL;
}

/* The routes decode the path, because they must see a NUL in it. */
static size_t leave_escaped(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context, (void)connection;
    return strlen(text);
}

/* Called for the headers, for each part of a body, and at the end. An earlier answer than at the
 * end would close the connection. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **request_context)
{
    (void)version, (void)upload;
    http_server *self = context;
    request_state *state = *request_context;
    relay *from = find_relay(
        self, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    if (!state || !from)
        return MHD_NO;
    if (!state->has_headers || *upload_size) {
        state->has_headers = true;
        *upload_size = 0;
        return MHD_YES;
    }
    web_request request = { self->site, &self->refusals, connection,  from,
                            method,     state->target,   strdup(path) };
    enum MHD_Result result = request.path ? routes_answer(&request) : MHD_NO;
    free(request.path);
    return result;
}

/* The thread. */

static void sweep(http_server *self)
{
    self->swept_us = self->now_us;
    for (relay *each = self->relays; each < self->relays + self->max_relays; each++)
        if (each->client.stream && relay_is_overdue(each, self->now_us))
            end_relay(self, each, RELAY_FINISHED);
    if (!self->accepting)
        self->accepting = watch(self, self->listener, EPOLLIN, TAG_LISTENER);
    certificates_refresh(self->site->certificates, time(NULL));
}

static int wait_ms(const http_server *self)
{
    MHD_UNSIGNED_LONG_LONG asked_ms;
    return MHD_get_timeout(self->library, &asked_ms) == MHD_YES && asked_ms < SWEEP_INTERVAL_MS
               ? (int)asked_ms
               : SWEEP_INTERVAL_MS;
}

static void *serve(void *context)
{
    http_server *self = context;
    for (;;) {
        struct epoll_event events[EVENTS_PER_WAIT];
        int count = epoll_wait(self->epoll, events, EVENTS_PER_WAIT, wait_ms(self));
        self->now_us = clock_now_us();
        for (int i = 0; i < count; i++) {
            uint32_t tag = events[i].data.u32;
            if (tag == TAG_STOP)
                return NULL;
            if (tag == TAG_LISTENER)
                accept_clients(self);
            else if (tag != TAG_LIBRARY)
                pump(self, &self->relays[tag]);
        }
        MHD_run(self->library);
        if (self->now_us - self->swept_us >= SWEEP_INTERVAL_MS * 1000)
            sweep(self);
    }
}

/* Starting and stopping. */

static void free_server(http_server *self)
{
    for (relay *each = self->relays; each < self->relays + self->max_relays; each++)
        if (each->client.stream)
            end_relay(self, each, RELAY_FINISHED);
    if (self->library)
        MHD_stop_daemon(self->library);
    gnutls_priority_deinit(self->priorities);
    map_free(&self->by_library_end);
    close(self->epoll);
    close(self->stop_signal);
    free(self);
}

static bool start_library(http_server *self)
{
    /* Its own limit is only a backstop: it learns a little late that a relay has ended. */
    self->library = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_UPGRADE, 0, NULL, NULL, on_request,
        self, MHD_OPTION_URI_LOG_CALLBACK, on_target, NULL, MHD_OPTION_NOTIFY_COMPLETED,
        on_completed, NULL, MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_CONNECTION_LIMIT, 2 * self->max_relays + ACCEPTS_PER_WAIT,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_MEMORY_BYTES,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, MHD_OPTION_END);
    return self->library &&
           watch(self, MHD_get_daemon_info(self->library, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                 EPOLLIN, TAG_LIBRARY);
}

http_server *http_server_start(int listener, uint32_t max_connections, const web_site *site,
                               connection_queue *websockets, error *problem)
{
    http_server *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->site = site;
    self->websockets = websockets;
    self->listener = listener;
    self->max_relays = max_connections;
    self->epoll = epoll_create1(EPOLL_CLOEXEC);
    self->stop_signal = eventfd(0, EFD_CLOEXEC);
    self->accepting = watch(self, listener, EPOLLIN, TAG_LISTENER);
    if (self->accepting && watch(self, self->stop_signal, EPOLLIN, TAG_STOP) &&
        gnutls_priority_init2(&self->priorities, TLS_PRIORITIES, NULL,
                              GNUTLS_PRIORITY_INIT_DEF_APPEND) == 0 &&
        start_library(self) && pthread_create(&self->thread, NULL, serve, self) == 0)
        return self;
    error_set(problem, "cannot start its server: out of descriptors or memory");
    free_server(self);
    return NULL;
}

void http_server_stop(http_server *self)
{
    if (!self)
        return;
    eventfd_write(self->stop_signal, 1);
    pthread_join(self->thread, NULL);
    free_server(self);
}
