#include "tests/fuzz/connecting.h"

#include "client_lib/connection/connection.h"
#include "client_lib/connection/poll.h"
#include "common/base/text.h"
#include "protocol/wire/redirect.h"
#include "protocol/wire/wire.h"
#include "server/connection/auth.h"
#include "tests/fuzz/fuzz_rig.h"

/* The first byte of PLAIN and ENCRYPTED is 1 for an unreliable message. */
enum { OPEN, CLOSE, ANSWER, PLAIN, ENCRYPTED, WAIT, VERBS };

/* The client's transport, and the server behind it. */
typedef struct scripted_server {
    transport base;
    tw_client *client;
    double now_s;
    const command *due; /* for the next poll */

    /* A client has up to two connections. One that is closed has no transport. */
    transport_peer peers[2], *newest, *answered;
    bool newest_is_open, has_offer;
    key_exchange exchange;
    connection_keys keys;
} scripted_server;

/* The transport. */

static transport_peer *connect_peer(transport *base)
{
    scripted_server *self = (scripted_server *)base;
    self->newest = &self->peers[self->peers[0].via != NULL];
    REQUIRE(!self->newest->via);
    *self->newest = (transport_peer){ base, .max_unreliable = WIRE_MAX_PACKET };
    self->newest_is_open = self->has_offer = false;
    return self->newest;
}

static bool take_message(transport_peer *peer, const message *item)
{
    scripted_server *self = (scripted_server *)peer->via;
    REQUIRE(self);
    if (peer == self->newest && peer != self->answered)
        self->has_offer =
            key_exchange_read_offer(&self->exchange, item, &(credential){ 0 }, &(error){ 0 });
    return true;
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    (void)mode;
    scripted_server *self = (scripted_server *)peer->via;
    REQUIRE(self);
    self->answered = self->answered == peer ? NULL : self->answered;
    self->newest = self->newest == peer ? NULL : self->newest;
    peer->via = NULL;
}

static void do_nothing(transport *base)
{
    (void)base;
}

static bool follow_redirect(transport *base, const char *address, error *problem)
{
    (void)base, (void)problem;
    REQUIRE(!strpbrk(address, "\n\r\033"));
    return true;
}

/* The server. */

static void deliver(scripted_server *self, transport_peer *peer, message item)
{
    self->base.listener.received(self->base.listener.context, peer, &item);
}

/* The server holds whatever key the client logs in with. */
static void answer_offer(scripted_server *self)
{
    const connector *client_end = client_context(self->client);
    control_writer answer = { 0 };
    self->exchange.secret[0] = 1;
    self->has_offer = false;
    REQUIRE(key_exchange_write_answer(&self->exchange, &client_end->options.login, &answer,
                                      &self->keys, &(error){ 0 }));
    self->answered = self->newest;
    deliver(self, self->newest, control_as_message(&answer));
    control_writer_free(&answer);
}

static void send_encrypted(scripted_server *self, message item)
{
    size_t size = item.size + cipher_overhead(item.kind);
    uint8_t *encrypted = malloc(size);
    REQUIRE(encrypted);
    cipher_encrypt(&self->keys.cipher, &item, encrypted);
    deliver(self, self->answered, (message){ item.kind, .data = encrypted, .size = size });
    free(encrypted);
}

static bool run_due_command(transport *base)
{
    scripted_server *self = (scripted_server *)base;
    const command *next = self->due;
    transport_peer *peer = self->newest ? self->newest : self->answered;
    bool is_open = peer && (peer == self->answered || self->newest_is_open);
    message item =
        command_rest(next, command_byte(next, 0) % 2 ? MESSAGE_UNRELIABLE : MESSAGE_RELIABLE);
    if (next->verb == OPEN && peer && !is_open) {
        self->newest_is_open = true;
        base->listener.opened(base->listener.context, peer);
    } else if (next->verb == CLOSE && peer) {
        base->listener.closed(base->listener.context, peer);
        close_peer(peer, TRANSPORT_FORGET);
    } else if (next->verb == ANSWER && self->newest && self->has_offer) {
        answer_offer(self);
    } else if (next->verb == PLAIN && is_open) {
        deliver(self, peer, item);
    } else if (next->verb == ENCRYPTED && self->answered) {
        send_encrypted(self, item);
    }
    return false;
}

static bool open_transport(void *context, const connection_options *options, transport **opened,
                           error *problem)
{
    (void)options, (void)problem;
    static const transport_ops ops = { connect_peer, take_message,    close_peer,
                                       do_nothing,   run_due_command, do_nothing };
    *opened = context;
    **opened = (transport){ &ops, .redirect = follow_redirect };
    return true;
}

/* The client. */

static bool is_utf8(const char *text)
{
    return text_valid_length(text, strlen(text)) == strlen(text);
}

static bool is_line(const char *text)
{
    return is_utf8(text) && !strpbrk(text, "\n\r\033");
}

static void execute(void *context, const command *next)
{
    scripted_server *self = context;
    self->due = next;
    self->now_s += next->verb == WAIT ? command_byte(next, 0) / 50.0 : 0.001;
    tw_client_poll(self->client, self->now_s);
    REQUIRE(tw_client_next_poll_seconds(self->client) >= 0);
    const tw_client_status *status = tw_client_get_status(self->client);
    REQUIRE(is_line(tw_client_error(self->client)) && is_line(status->waiting));
    REQUIRE(is_utf8(status->found) && is_utf8(status->session));
}

void connecting_run(const uint8_t *data, size_t size)
{
    scripted_server self = { 0 };
    tw_client_options options = { .address = "127.0.0.1", .find = "{\"code\":\"K7QM2X\"}" };
    self.client = client_connect(&options, sizeof options, open_transport, &self);
    REQUIRE(self.client);
    script_run(data, size, VERBS, execute, &self);
    target_accepted += client_state(self.client) == TW_CONNECTED;
    tw_client_destroy(self.client);
}

/* Seeds. */

static void add_written(script *seed, uint8_t verb, control_writer *writer)
{
    script_add_with(seed, verb, 0, writer->bytes.items, writer->bytes.count);
}

static void add_handshake(script *seed)
{
    script_add(seed, WAIT, &(uint8_t){ 110 }, 1);
    script_add(seed, OPEN, NULL, 0);
    script_add(seed, ANSWER, NULL, 0);
}

static bool record(void *context, rig_direction direction, const message *item)
{
    if (direction == RIG_DOWN)
        script_add_with(context, ENCRYPTED, item->kind == MESSAGE_UNRELIABLE, item->data,
                        item->size);
    return true;
}

static void add_admission(script *seed, control_writer *writer)
{
    auth_write_resume_token(&(auth){ 0 }, &(auth_attempt){ 0 }, writer);
    add_written(seed, ENCRYPTED, writer);
    rig *host = fuzz_rig_open(false);
    rig_join(host, &(rig_client_options){ .tap = record, .context = seed });
    rig_step(host);
    rig_destroy(host);
}

static void make_seed(uint8_t first_byte, seed_sink *emit, const char *redirect_address)
{
    script seed = { 0 };
    control_writer writer = { 0 };
    REQUIRE(array_push(&seed, first_byte));
    script_add(&seed, WAIT, NULL, 0);
    script_add(&seed, OPEN, NULL, 0);
    retry_write(&writer, &(error){ "the server is busy", TW_CAUSE_UNAVAILABLE });
    add_written(&seed, PLAIN, &writer);
    add_handshake(&seed);
    waiting_write(&writer, "looking for a match");
    add_written(&seed, ENCRYPTED, &writer);
    found_write(&writer, "[{\"session\":\"cave\"}]");
    add_written(&seed, ENCRYPTED, &writer);
    if (redirect_address) {
        redirect to = { .ticket_size = 4 };
        snprintf(to.address, sizeof to.address, "%s", redirect_address);
        redirect_write(&writer, &to);
        add_written(&seed, ENCRYPTED, &writer);
    } else {
        add_admission(&seed, &writer);
        script_add(&seed, CLOSE, NULL, 0);
    }
    add_handshake(&seed);
    add_admission(&seed, &writer);
    control_writer_free(&writer);
    script_emit(&seed, emit);
}

void connecting_make_seeds(uint8_t first_byte, seed_sink *emit)
{
    make_seed(first_byte, emit, NULL);
    make_seed(first_byte, emit, "localhost:7778");
    make_seed(first_byte, emit, "https://[::1]:8080/");
}
