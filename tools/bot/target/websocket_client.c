#include "tools/bot/target/websocket_client.h"

#include "protocol/secure/cipher.h"
#include "protocol/udp/socket_address.h"
#include "protocol/websocket/framing.h"
#include "protocol/websocket/tcp_stream.h"
#include "protocol/websocket/upgrade.h"
#include "protocol/wire/wire.h"
#include "tools/bot/target/trust.h"

#include <assert.h>
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { MAX_SOCKETS = 2 }; /* the active connection, and one that may replace it */

typedef struct shared_setup {
    net_address server;
    bare_host name;                         /* GnuTLS keeps a pointer to it */
    gnutls_certificate_credentials_t trust; /* for wss:// */
} shared_setup;

typedef struct client_socket {
    transport_peer peer;
    bool closed; /* by the user, who may be in a callback, so it is freed later */
    bool blocked;
    tcp_stream *stream;       /* NULL if it could not be made, which the next poll reports */
    upgrade_request *upgrade; /* until the WebSocket is open */
    framing frames;
} client_socket;

typedef struct websocket_client {
    transport base;
    const bot_target *first_target, *target;
    int epoll; /* one descriptor for the bot to watch, while sockets come and go */
    client_socket *sockets[MAX_SOCKETS];
    client_socket *reading; /* the one whose callbacks are running */
    error failure;
} websocket_client;

static websocket_client *client_of(const client_socket *socket)
{
    return (websocket_client *)socket->peer.via;
}

static bool watch(client_socket *socket, int operation)
{
    struct epoll_event event = { .events = EPOLLIN | (socket->blocked ? EPOLLOUT : 0) };
    return epoll_ctl(client_of(socket)->epoll, operation, socket->stream->socket, &event) == 0;
}

static void free_socket(client_socket *socket)
{
    websocket_client *self = client_of(socket);
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        if (self->sockets[i] == socket)
            self->sockets[i] = NULL;
    tcp_stream_destroy(socket->stream);
    framing_free(&socket->frames);
    free(socket->upgrade);
    free(socket);
}

/* Sending and closing. */

static bool flush_socket(client_socket *socket, error *problem)
{
    tcp_result result = tcp_stream_flush(socket->stream, problem);
    if (socket->blocked != (result == TCP_WOULD_BLOCK)) {
        socket->blocked = !socket->blocked;
        watch(socket, EPOLL_CTL_MOD);
    }
    return result != TCP_ENDED;
}

/* A socket that has failed stays readable, so the next poll finds it. */
static void flush(transport *base)
{
    websocket_client *self = (websocket_client *)base;
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        if (self->sockets[i] && self->sockets[i]->stream && !self->sockets[i]->upgrade)
            flush_socket(self->sockets[i], &(error){ 0 });
}

static bool send_message(transport_peer *peer, const message *item)
{
    client_socket *socket = (client_socket *)peer;
    return (item->kind == MESSAGE_UNRELIABLE && socket->blocked) ||
           framing_send(&socket->frames, item);
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    (void)mode; /* TCP cannot close without telling the other end */
    client_socket *socket = (client_socket *)peer;
    socket->closed = true;
    if (socket != client_of(socket)->reading)
        free_socket(socket);
}

/* Receiving. */

static void on_message(void *context, const message *item)
{
    client_socket *socket = context;
    const transport_listener *listener = &socket->peer.via->listener;
    if (!socket->closed)
        listener->received(listener->context, &socket->peer, item);
}

static bool on_bytes(void *context, const uint8_t *data, size_t size)
{
    client_socket *socket = context;
    websocket_client *self = client_of(socket);
    if (socket->upgrade && !upgrade_read_response(socket->upgrade, &data, &size, &self->failure))
        return false;
    if (socket->upgrade && socket->upgrade->accepted) {
        free(socket->upgrade);
        socket->upgrade = NULL;
        self->failure = (error){ 0 };
        self->base.listener.opened(self->base.listener.context, &socket->peer);
    }
    return !size || framing_receive(&socket->frames, data, size);
}

static void poll_socket(websocket_client *self, client_socket *socket)
{
    error ignored, *problem = socket->upgrade ? &self->failure : &ignored;
    self->reading = socket;
    tcp_result result =
        socket->stream ? tcp_stream_receive(socket->stream, on_bytes, socket, problem) : TCP_ENDED;
    if (!socket->closed && (result == TCP_ENDED || !flush_socket(socket, problem))) {
        socket->closed = true;
        self->base.listener.closed(self->base.listener.context, &socket->peer);
    }
    self->reading = NULL;
    if (socket->closed)
        free_socket(socket);
}

/* Whatever is left unread keeps the descriptor readable. */
static bool poll_sockets(transport *base)
{
    websocket_client *self = (websocket_client *)base;
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        if (self->sockets[i])
            poll_socket(self, self->sockets[i]);
    return false;
}

/* Connecting. */

static bool start_tls(gnutls_session_t *tls, const bot_target *target)
{
    const shared_setup *setup = target->shared;
    const char *host = setup->name.text;
    bool is_name = !socket_host_is_literal(&target->server);
    if (gnutls_init(tls, GNUTLS_CLIENT | GNUTLS_NONBLOCK) < 0)
        return false;
    gnutls_session_set_verify_cert(*tls, host, 0);
    if (gnutls_set_default_priority(*tls) == 0 &&
        gnutls_credentials_set(*tls, GNUTLS_CRD_CERTIFICATE, setup->trust) == 0 &&
        (!is_name || gnutls_server_name_set(*tls, GNUTLS_NAME_DNS, host, strlen(host)) == 0))
        return true;
    gnutls_deinit(*tls);
    return false;
}

static tcp_stream *open_stream(const bot_target *target, error *problem)
{
    const shared_setup *setup = target->shared;
    gnutls_session_t tls = NULL;
    socket_address server = socket_address_of(&setup->server, socket_family(&setup->server));
    int opened = socket_open(server.any.sa_family, SOCK_STREAM);
    if (opened >= 0 &&
        (connect(opened, &server.any, socket_address_size(&server.any)) == 0 ||
         errno == EINPROGRESS) &&
        (!setup->trust || start_tls(&tls, target)))
        return tcp_stream_create(opened, tls);
    error_set(problem, "%s", strerror(errno));
    if (opened >= 0)
        close(opened);
    return NULL;
}

static bool start_socket(websocket_client *self, client_socket *socket)
{
    socket->stream = open_stream(self->target, &self->failure);
    if (!socket->stream)
        return true;
    const framing_config config = { true, WIRE_MAX_FROM_SERVER + CIPHER_TAG_BYTES,
                                    &socket->stream->output, on_message, socket };
    socket->upgrade = malloc(sizeof *socket->upgrade);
    socket->blocked = true; /* until it has connected */
    return socket->upgrade && framing_init(&socket->frames, &config) &&
           upgrade_begin(socket->upgrade, &self->target->server, WIRE_WEB_PATH, config.output) &&
           watch(socket, EPOLL_CTL_ADD);
}

static transport_peer *connect_to_server(transport *base)
{
    websocket_client *self = (websocket_client *)base;
    client_socket **slot = &self->sockets[self->sockets[0] != NULL];
    assert(!*slot);
    client_socket *socket = *slot = calloc(1, sizeof *socket);
    if (!socket)
        return NULL;
    socket->peer = (transport_peer){ base, .max_unreliable = WIRE_MAX_ENCRYPTED_PACKET };
    if (start_socket(self, socket))
        return &socket->peer;
    free_socket(socket);
    return NULL;
}

static void destroy(transport *base)
{
    websocket_client *self = (websocket_client *)base;
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        if (self->sockets[i])
            free_socket(self->sockets[i]);
    close(self->epoll);
    free(self);
}

static bool follow_redirect(transport *base, const char *url, error *problem)
{
    websocket_client *self = (websocket_client *)base;
    const bot_target *next = target_follow(self->first_target, url, problem);
    self->target = next ? next : self->target;
    return next;
}

static bool open_transport(void *target, const connection_options *options, transport **opened,
                           error *problem)
{
    static const transport_ops ops = { connect_to_server, send_message, close_peer, flush,
                                       poll_sockets,      destroy };
    (void)options;
    websocket_client *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return false;
    *self = (websocket_client){ { &ops, .kind = TRANSPORT_WEBSOCKET, .redirect = follow_redirect },
                                target,
                                target,
                                .epoll = epoll_create1(EPOLL_CLOEXEC) };
    *opened = &self->base;
    return self->epoll >= 0 || error_fail(problem, "cannot poll a socket: %s", strerror(errno));
}

/* What the clients share. */

static bool prepare_plain(bot_target *target, error *problem)
{
    shared_setup *setup = target->shared = allocate_or_fail(sizeof *setup, problem);
    if (!setup)
        return false;
    setup->name = address_bare_host(&target->server);
    return socket_resolve(&target->server, &setup->server, problem);
}

static bool prepare_secure(bot_target *target, error *problem)
{
    if (!prepare_plain(target, problem))
        return false;
    shared_setup *setup = target->shared;
    if (gnutls_certificate_allocate_credentials(&setup->trust) < 0)
        return error_fail(problem, "out of memory");
    return trust_load(setup->trust, target->ca_file, problem);
}

static void release(bot_target *target)
{
    shared_setup *setup = target->shared;
    if (setup->trust)
        gnutls_certificate_free_credentials(setup->trust);
    free(setup);
}

static int descriptor(const transport *via)
{
    return ((const websocket_client *)via)->epoll;
}

static const char *failure(const transport *via)
{
    return ((const websocket_client *)via)->failure.text;
}

const bot_transport websocket_plain = {
    "ws://", 80, 1 + MAX_SOCKETS, prepare_plain, release, open_transport, descriptor, failure,
};
const bot_transport websocket_secure = {
    "wss://", 443, 1 + MAX_SOCKETS, prepare_secure, release, open_transport, descriptor, failure,
};
