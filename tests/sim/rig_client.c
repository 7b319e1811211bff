/* The rig's clients, and the links between them and the server. */
#include "client_lib/connection/connection.h"
#include "client_lib/connection/poll.h"
#include "common/base/random.h"
#include "common/tickets/ticket.h"
#include "protocol/wire/wire.h"
#include "tests/sim/rig_state.h"
#include "tests/sim/sim_transport.h"

enum { WELCOME_LIMIT_US = 60 * SECOND_US, FIRST_SECURE_ID = 1 << 16 };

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
                                   .log = rig_keep_line },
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

/* Polling. */

static bool is_open(const rig_client *self, uint32_t connection)
{
    return connection == self->connection && !self->cut_off;
}

void rig_client_feed_inbox(rig_client *self)
{
    self->owner->polled = self;
    if (self->server_end)
        self->server_end->ops->poll(self->server_end);
    for (message item; !self->server_end && receive_up(self, &item);)
        if (is_open(self, item.connection))
            require_memory(message_batch_add(&self->owner->inbox, &item));
}

void rig_route_to_client(rig *self, const message *item)
{
    if (item->connection >= FIRST_SECURE_ID)
        route_secure(self, item);
    else if (is_open(self->connections.items[item->connection - 1], item->connection))
        transmit(self->connections.items[item->connection - 1], RIG_DOWN, *item);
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

void rig_client_run_until(rig_client *self, uint64_t end_us)
{
    uint32_t rate = self->options.frame_rate;
    if (!rate)
        run_frame(self, end_us);
    for (; rate && self->next_frame_us <= end_us; self->next_frame_us += SECOND_US / rate)
        run_frame(self, self->next_frame_us);
}

/* Joining and leaving. */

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

void rig_client_free(rig_client *self)
{
    if (self->server_end) {
        tw_client_destroy(self->core);
        self->server_end->ops->destroy(self->server_end);
    } else {
        client_free(self->core);
    }
    for (int direction = 0; direction < RIG_DIRECTIONS; direction++) {
        link_destroy(self->links[direction].link);
        message_batch_free(&self->links[direction].held);
    }
    free(self);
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
