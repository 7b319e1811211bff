#include "tests/sim/rig.h"

#include "client_lib/connection/connection.h"
#include "client_lib/connection/poll.h"
#include "common/base/random.h"
#include "common/tickets/ticket.h"
#include "protocol/wire/wire.h"
#include "server/connection/connections.h"
#include "server/session/session.h"
#include "tests/sim/sim_transport.h"

#include <stdio.h>
#include <string.h>

enum { SECOND_US = 1000000, WELCOME_LIMIT_US = 60 * SECOND_US, FIRST_SECURE_ID = 1 << 16 };

/* One direction of a client's connection. */
typedef struct link_end {
    simulated_link *link;
    bool out;
    message_batch held; /* until the outage ends */
} link_end;

struct rig_client {
    rig *owner;
    rig_client_options options;
    join_request request;
    uint32_t connection;
    tw_client *core;
    transport *server_end; /* if it is secure */
    link_end links[RIG_DIRECTIONS];
    uint64_t next_frame_us;
    bool stalled, cut_off, gone;
};

struct rig {
    bool (*restore)(tw_world *old, tw_world *fresh, error *problem);
    session *server;
    ARRAY(rig_client *) clients;
    ARRAY(rig_client *) connections; /* a connection is its place, plus one */
    connections *secure;             /* NULL until a secure client joins */
    const ticket_secret *secret;
    rig_client *polled; /* whose messages the connections are reading */
    message_batch inbox, outbox, secure_outbox;
    ARRAY(char) log;
    uint64_t random;
    uint64_t now_us;
    uint64_t paused_us; /* in all */
};

static void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "rig: %s\n", otherwise);
    abort();
}

static void require_memory(bool allocated)
{
    require(allocated, "out of memory");
}

static void keep_line(void *context, const char *line)
{
    rig *self = context;
    size_t size = strlen(line) + sizeof "\n";
    require_memory(array_reserve(&self->log, self->log.count + size));
    self->log.count += (uint32_t)snprintf(self->log.items + self->log.count, size, "%s\n", line);
}

static void keep_session_line(void *context, session_log_level level, const char *line)
{
    (void)level;
    keep_line(context, line);
}

/* A game's `setup` takes no context. */
static _Thread_local const rig_options *being_created;

static void set_up(tw_world *world)
{
    tw_session_configure(world, &being_created->session);
    if (being_created->game.setup)
        being_created->game.setup(world);
}

static bool restore_world(void *context, tw_world *world, error *problem)
{
    rig *self = context;
    return self->restore(rig_world(self), world, problem);
}

static session *create_session(rig *self, const rig_options *options, error *problem)
{
    tw_game game = options->game;
    game.description_size = sizeof game;
    game.setup = set_up;
    if (!game.name)
        game.name = "rig";

    session_config config = { .game = &game,
                              .settings = options->settings,
                              .name = options->name,
                              .calls = options->calls,
                              .seed = options->seed,
                              .executor = options->executor,
                              .restore = self->server ? restore_world : NULL,
                              .restore_context = self,
                              .predecessor = self->server,
                              .game_context = options->game_context,
                              .log = keep_session_line,
                              .context = self };
    being_created = options;
    session *made = session_create(&config, problem);
    being_created = NULL;
    return made;
}

rig *rig_create(const rig_options *options, error *problem)
{
    rig *self = malloc(sizeof *self);
    require_memory(self);
    *self = (rig){ .random = options->seed, .secret = options->secret };
    self->server = create_session(self, options, problem);
    if (self->server)
        return self;
    rig_destroy(self);
    return NULL;
}

bool rig_reload(rig *self, const rig_options *options,
                bool (*restore)(tw_world *old, tw_world *fresh, error *problem), error *problem)
{
    self->restore = restore;
    session *successor = create_session(self, options, problem);
    if (!successor)
        return false;
    session_destroy(self->server);
    self->server = successor;
    return true;
}

void rig_replace_session(rig *self, const rig_options *options, uint32_t ticks)
{
    error problem;
    session_destroy(self->server);
    self->server = NULL;
    self->server = create_session(self, options, &problem);
    require(self->server, problem.text);
    for (uint32_t i = 0; i < ticks; i++)
        require(session_tick(self->server, self->now_us, &(message_batch){ 0 }, &self->outbox,
                             &problem),
                problem.text);
    session_stats stats = session_statistics(self->server);
    self->paused_us = self->now_us - stats.tick * SECOND_US / stats.tick_rate; /* it may wrap */
}

void rig_crash(rig *self, session *recovered)
{
    session_destroy(self->server);
    self->server = recovered;
    for (uint32_t i = 0; i < self->clients.count; i++)
        rig_lose(self->clients.items[i]);
    message_batch_clear(&self->inbox);
}

void rig_add_to_inbox(rig *self, const message *item)
{
    require_memory(message_batch_add(&self->inbox, item));
}

void rig_destroy(rig *self)
{
    session_destroy(self->server);
    for (uint32_t i = 0; i < self->clients.count; i++) {
        rig_client *each = self->clients.items[i];
        if (each->server_end) {
            tw_client_destroy(each->core);
            each->server_end->ops->destroy(each->server_end);
        } else {
            client_free(each->core);
        }
        for (int direction = 0; direction < RIG_DIRECTIONS; direction++) {
            link_destroy(each->links[direction].link);
            message_batch_free(&each->links[direction].held);
        }
        free(each);
    }
    connections_destroy(self->secure);
    message_batch_free(&self->secure_outbox);
    array_free(&self->clients);
    array_free(&self->connections);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    array_free(&self->log);
    free(self);
}

static void put_on_link(rig_client *self, rig_direction direction, message item)
{
    link_end *way = &self->links[direction];
    item.time_us = self->owner->now_us;
    if (!way->out)
        require_memory(link_send(way->link, &item));
    else if (item.kind != MESSAGE_UNRELIABLE)
        require_memory(message_batch_add(&way->held, &item));
}

void rig_inject(rig_client *self, rig_direction direction, message_kind kind, const void *data,
                size_t size)
{
    put_on_link(self, direction, (message){ kind, self->connection, 0, data, size });
}

static bool passes_tap(const rig_client *self, rig_direction direction, message item)
{
    item.time_us = self->owner->now_us;
    return !self->options.tap || self->options.tap(self->options.context, direction, &item);
}

static void transmit(rig_client *self, rig_direction direction, message item)
{
    if (passes_tap(self, direction, item))
        rig_inject(self, direction, item.kind, item.data, item.size);
}

/* Secure clients. */

static void send_up(void *context, const message *item)
{
    put_on_link(context, RIG_UP, *item);
}

static void send_down(void *context, const message *item)
{
    put_on_link(context, RIG_DOWN, *item);
}

static bool receive_up(void *context, message *item)
{
    rig_client *self = context;
    return link_receive(self->links[RIG_UP].link, self->owner->now_us, item);
}

static bool receive_down(void *context, message *item)
{
    rig_client *self = context;
    return link_receive(self->links[RIG_DOWN].link, self->owner->now_us, item);
}

static void *admit(void *context, const admission *request, error *refusal)
{
    (void)refusal;
    rig *self = context;
    require_memory(join_write(&self->inbox, request->connection, request->time_us, &request->join));
    self->polled->connection = request->connection;
    return self->polled;
}

static bool deliver(void *owner, const message *item)
{
    rig_client *self = owner;
    require_memory(!passes_tap(self, RIG_UP, *item) ||
                   message_batch_add(&self->owner->inbox, item));
    return true;
}

static bool open_client_end(void *context, const connection_options *options, transport **opened,
                            error *problem)
{
    (void)options, (void)problem;
    rig_client *self = context;
    *opened = sim_transport_create((sim_network){ self, send_up, receive_down },
                                   NET_ADDRESS_V4(127, 0, 0, 1), WIRE_MAX_ENCRYPTED_PACKET);
    return true;
}

static void connect_securely(rig_client *self)
{
    rig *owner = self->owner;
    error problem;
    if (!owner->secure)
        owner->secure = connections_create(
            &(connections_config){ .max_clients = 500,
                                   .handshake_timeout_ms = 10000,
                                   .idle_timeout_ms = 10000,
                                   .audience = RIG_AUDIENCE,
                                   .secret = owner->secret ? owner->secret->bytes : NULL,
                                   .secret_size = owner->secret ? owner->secret->size : 0,
                                   .context = owner,
                                   .admit = admit,
                                   .deliver = deliver,
                                   .log = keep_line },
            &problem);
    require(owner->secure, problem.text);
    self->server_end = sim_transport_create((sim_network){ self, send_down, receive_up },
                                            NET_ADDRESS_V4(127, 0, 0, 1),
                                            self->request.max_packet_size + CIPHER_MAX_OVERHEAD);
    self->server_end->listener = connections_listener(owner->secure);

    tw_client_options options = self->options.client;
    options.address = "rig";
    self->core = client_connect(&options, sizeof options, open_client_end, self);
}

static void route_secure(rig *self, const message *item)
{
    for (uint32_t i = 0; i < self->clients.count; i++)
        if (self->clients.items[i]->connection == item->connection &&
            !passes_tap(self->clients.items[i], RIG_DOWN, *item))
            return;
    require_memory(message_batch_add(&self->secure_outbox, item));
}

/* Stepping. */

static bool is_open(const rig_client *self, uint32_t connection)
{
    return connection == self->connection && !self->cut_off;
}

static void fill_inbox(rig *self)
{
    if (self->secure)
        connections_set_time(self->secure, self->now_us,
                             RIG_START_UNIX_S + (int64_t)(self->now_us / SECOND_US));
    for (uint32_t i = 0; i < self->clients.count; i++) {
        rig_client *from = self->polled = self->clients.items[i];
        if (from->server_end)
            from->server_end->ops->poll(from->server_end);
        for (message item; !from->server_end && receive_up(from, &item);)
            if (is_open(from, item.connection))
                require_memory(message_batch_add(&self->inbox, &item));
    }
    if (self->secure)
        connections_sweep(self->secure);
}

static void run_tick(rig *self)
{
    fill_inbox(self);
    error problem;
    message_batch_clear(&self->outbox);
    require(session_tick(self->server, self->now_us, &self->inbox, &self->outbox, &problem),
            problem.text);
    message_batch_clear(&self->inbox);

    message item;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &item);) {
        if (item.connection >= FIRST_SECURE_ID)
            route_secure(self, &item);
        else if (is_open(self->connections.items[item.connection - 1], item.connection))
            transmit(self->connections.items[item.connection - 1], RIG_DOWN, item);
    }
    if (self->secure)
        connections_send(self->secure, &self->secure_outbox);
    message_batch_clear(&self->secure_outbox);
}

static uint64_t client_time_us(const rig_client *self, uint64_t true_us)
{
    double speed = self->options.clock_speed;
    return speed > 0 ? (uint64_t)((double)true_us * speed) : true_us;
}

static void poll_plain(rig_client *self, uint64_t now_us)
{
    rig *owner = self->owner;
    message item;
    client_begin_poll(self->core);
    while (link_receive(self->links[RIG_DOWN].link, now_us, &item)) {
        if (!is_open(self, item.connection))
            continue;
        item.time_us = client_time_us(self, item.time_us);
        if (item.kind == MESSAGE_CLOSE)
            client_close(self->core, message_reason(&item, &(error){ 0 }));
        else if (item.kind == MESSAGE_LOST)
            client_set_resuming(self->core);
        else
            client_receive(self->core, &item);
    }
    message_batch_clear(&owner->outbox);
    client_send(self->core, client_time_us(self, now_us), &owner->outbox);
    for (size_t cursor = 0; message_batch_next(&owner->outbox, &cursor, &item);)
        transmit(self, RIG_UP, item);
}

static void run_frame(rig_client *self, uint64_t now_us)
{
    if (self->stalled || self->gone)
        return;
    self->owner->now_us = now_us;
    if (self->server_end)
        tw_client_poll(self->core, (double)client_time_us(self, now_us) / SECOND_US);
    else
        poll_plain(self, now_us);
    if (self->options.frame)
        self->options.frame(self->options.context, self->core);
    if (client_state(self->core) == TW_CLOSED)
        rig_leave(self);
}

/* Clients receive only from the server, so each can run to the end by itself. */
static void run_frames_until(rig *self, uint64_t end_us)
{
    for (uint32_t i = 0; i < self->clients.count; i++) {
        rig_client *each = self->clients.items[i];
        uint32_t rate = each->options.frame_rate;
        if (!rate)
            run_frame(each, end_us);
        for (; rate && each->next_frame_us <= end_us; each->next_frame_us += SECOND_US / rate)
            run_frame(each, each->next_frame_us);
    }
    self->now_us = end_us;
}

void rig_step(rig *self)
{
    run_tick(self);
    session_stats stats = session_statistics(self->server);
    run_frames_until(self, self->paused_us + stats.tick * SECOND_US / stats.tick_rate);
}

void rig_run(rig *self, uint32_t ticks)
{
    while (ticks--)
        rig_step(self);
}

void rig_pause_server(rig *self, uint64_t duration_us)
{
    self->paused_us += duration_us;
    run_frames_until(self, self->now_us + duration_us);
}

tw_world *rig_world(rig *self)
{
    return session_world(self->server);
}

session *rig_session(rig *self)
{
    return self->server;
}

const char *rig_log(const rig *self)
{
    return self->log.count ? self->log.items : "";
}

uint64_t rig_bytes_of(const rig *self, const char *component)
{
    return session_bytes_of(self->server, component);
}

uint64_t rig_bytes_to(const rig_client *self)
{
    session_player each;
    for (uint32_t i = 0; session_player_at(self->owner->server, i, &each); i++)
        if (each.entity == rig_player(self))
            return each.link.bytes_sent;
    return 0;
}

static void open_connection(rig_client *self)
{
    require_memory(array_push(&self->owner->connections, self));
    self->connection = self->owner->connections.count;
    self->cut_off = false;
    message_batch encoded = { 0 };
    message open;
    require_memory(join_write(&encoded, 0, 0, &self->request) &&
                   message_batch_next(&encoded, &(size_t){ 0 }, &open));
    rig_inject(self, RIG_UP, open.kind, open.data, open.size);
    message_batch_free(&encoded);
}

static join_request request_for(rig *self, const rig_client_options *options)
{
    join_request request = {
        .login = options->login ? options->login : random_next(&self->random),
        .resuming = options->resuming,
        .verify = options->client.verify != 0,
        .max_packet_size = options->max_packet_size ? options->max_packet_size : WIRE_MAX_PACKET,
        .features = FEATURES_ALL & ~options->without_features,
    };
    snprintf(request.id, sizeof request.id, "%s", options->id ? options->id : "");
    snprintf(request.data, sizeof request.data, "%s", options->data ? options->data : "");
    snprintf(request.name, sizeof request.name, "%s",
             options->client.name ? options->client.name : "");
    return request;
}

rig_client *rig_join(rig *self, const rig_client_options *options)
{
    rig_client *added = malloc(sizeof *added);
    require_memory(added && array_push(&self->clients, added));
    *added = (rig_client){ .owner = self,
                           .options = *options,
                           .request = request_for(self, options),
                           .next_frame_us = self->now_us };
    if (options->frame_rate)
        added->next_frame_us += random_below(&self->random, SECOND_US / options->frame_rate);
    for (int direction = 0; direction < RIG_DIRECTIONS; direction++) {
        added->links[direction].link = link_create(&options->link, random_next(&self->random));
        require_memory(added->links[direction].link);
    }
    if (options->secure) {
        connect_securely(added);
    } else {
        added->core = client_create(&options->client, NULL);
        open_connection(added);
    }
    require_memory(added->core);
    return added;
}

bool rig_await_welcome(rig_client *self)
{
    uint64_t limit_us = self->owner->now_us + WELCOME_LIMIT_US;
    while ((rig_state(self) == TW_CONNECTING || rig_state(self) == TW_RESUMING) &&
           self->owner->now_us < limit_us)
        rig_step(self->owner);
    return rig_state(self) == TW_CONNECTED;
}

void rig_leave(rig_client *self)
{
    if (self->gone)
        return;
    self->gone = true;
    client_close(self->core, &(error){ .text = "the client left" });
    if (self->server_end)
        connector_quit(client_context(self->core));
    else
        transmit(self, RIG_UP, (message){ .kind = MESSAGE_CLOSE });
}

void rig_lose(rig_client *self)
{
    message lost = { MESSAGE_LOST, self->connection, self->owner->now_us, NULL, 0 };
    require_memory(message_batch_add(&self->owner->inbox, &lost));
    self->cut_off = true;
    client_set_resuming(self->core);
}

void rig_resume(rig_client *self)
{
    client_set_resuming(self->core);
    self->request.resuming = true;
    open_connection(self);
}

tw_client *rig_mirror(rig_client *self)
{
    return self->core;
}

enum tw_client_state rig_state(const rig_client *self)
{
    return client_state(self->core);
}

tw_entity rig_player(const rig_client *self)
{
    return tw_client_get_status(self->core)->player;
}

void rig_set_link(rig_client *self, rig_direction direction, const link_conditions *conditions)
{
    link_set_conditions(self->links[direction].link, conditions);
}

void rig_set_outage(rig_client *self, rig_direction direction, bool out)
{
    link_end *way = &self->links[direction];
    way->out = out;
    if (out)
        return;
    message item;
    for (size_t cursor = 0; message_batch_next(&way->held, &cursor, &item);)
        put_on_link(self, direction, item); /* on its own connection, which may have died since */
    message_batch_clear(&way->held);
}

void rig_set_stalled(rig_client *self, bool stalled)
{
    self->stalled = stalled;
}
