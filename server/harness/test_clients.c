#include "server/harness/test_clients.h"

#include "client_lib/connection/poll.h"
#include "client_lib/core/client.h"
#include "client_lib/core/state.h"
#include "common/cli/clock.h"
#include "protocol/schema/description.h"
#include "server/harness/failure.h"
#include "server/harness/test_server.h"

#include <sodium.h>

typedef struct kept_event {
    const tw_component *kind; /* NULL once it has been read */
    void *data;
} kept_event;

typedef struct test_client {
    memory_client link;
    tw_client *core;
    void (*frame)(tw_client *client, void *context);
    void *context;
    ARRAY(kept_event) events;
} test_client;

static ARRAY(test_client *) clients; /* NULL in the place of one that is destroyed */
static ARRAY(const tw_component *) descriptions;

/* Connecting. */

static void forget_client(memory_client *link)
{
    test_client *self = (test_client *)link;
    for (uint32_t i = 0; i < clients.count; i++)
        clients.items[i] = clients.items[i] == self ? NULL : clients.items[i];
    for (uint32_t i = 0; i < self->events.count; i++)
        free(self->events.items[i].data);
    array_free(&self->events);
    free(self);
}

static bool open_link(void *context, const connection_options *options, transport **opened,
                      error *problem)
{
    (void)context, (void)options, (void)problem;
    test_client *self = calloc(1, sizeof *self);
    test_require_memory(self && array_push(&clients, self));
    memory_client_init(&self->link, test_server_network(), forget_client);
    *opened = &self->link.base;
    return true;
}

static tw_client_options read_options(const tw_client_options *given, size_t size)
{
    tw_client_options options;
    if (!given || !description_upgrade(&options, sizeof options, given, size))
        test_fail("a client needs options that this version of Tickwire knows");
    return options;
}

tw_client *tw_client_connect_sized(const tw_client_options *given, size_t size)
{
    tw_client_options options = read_options(given, size);
    options.address = "127.0.0.1";
    options.verify = true;
    if (!options.seed)
        randombytes_buf(&options.seed, sizeof options.seed);
    tw_client *client = client_connect(&options, sizeof options, open_link, NULL);
    test_require_memory(client);
    if (client_transport(client))
        ((test_client *)client_transport(client))->core = client;
    return client;
}

int64_t tw_client_socket(const tw_client *client)
{
    (void)client;
    return -1;
}

static void add_descriptions(const tw_component *const *list)
{
    for (; list && *list; list++) {
        bool is_new = true;
        for (uint32_t i = 0; i < descriptions.count; i++)
            is_new &= descriptions.items[i] != *list;
        test_require_memory(!is_new || array_push(&descriptions, *list));
    }
}

static const tw_component *const *games_descriptions(void)
{
    session *running = test_server_session(NULL);
    if (!descriptions.count && running && !session_game_context(session_world(running))) {
        const tw_game *game = session_game(running);
        add_descriptions(game->components);
        add_descriptions(game->server_events);
        add_descriptions(game->client_events);
        test_require_memory(array_push(&descriptions, NULL));
    }
    return descriptions.items;
}

tw_client *tw_test_join_sized(const tw_client_options *given, size_t size)
{
    tw_client_options options = read_options(given, size);
    options.lenient |= !options.components;
    options.components = options.components ? options.components : games_descriptions();
    tw_client *client = tw_client_connect(&options);
    for (uint32_t waited = 0; !tw_client_get_status(client)->complete;) {
        if (client_state(client) == TW_CLOSED)
            test_fail("the client could not join: %s", tw_client_error(client));
        if (!tw_test_wait(&waited))
            test_fail("the client did not join in %d s", TW_TEST_PATIENCE_SECONDS);
    }
    return client;
}

void test_clients_destroy(void)
{
    for (uint32_t i = 0; i < clients.count; i++)
        if (clients.items[i])
            tw_client_destroy(clients.items[i]->core);
    array_free(&clients);
    array_free(&descriptions);
}

/* Stepping. */

/* The changes stay unread, for the test. */
static void keep_events(test_client *self)
{
    for (const tw_change *change; (change = tw_client_next_change(self->core));) {
        if ((change->kind != TW_EVENT && change->kind != TW_ANSWERED) || !change->component)
            continue;
        size_t size = change->component->size;
        kept_event copy = { change->component,
                            aligned_alloc(DESCRIPTION_MAX_ALIGNMENT,
                                          (size | (DESCRIPTION_MAX_ALIGNMENT - 1)) + 1) };
        test_require_memory(copy.data && array_push(&self->events, copy));
        if (size)
            memcpy(copy.data, change->data, size);
    }
    self->core->next_change = 0;
}

void test_clients_verify(void)
{
    for (uint32_t i = 0; i < clients.count; i++) {
        const test_client *each = clients.items[i];
        if (each && tw_client_get_status(each->core)->mismatches)
            test_fail("a client's mirror is wrong: %s", tw_client_get_status(each->core)->mismatch);
    }
}

void tw_test_step(uint32_t ticks)
{
    while (ticks--) {
        test_server_advance();
        for (uint32_t i = 0; i < clients.count; i++) {
            test_client *each = clients.items[i];
            if (!each)
                continue;
            tw_client_poll(each->core, clock_now_seconds());
            keep_events(each);
            if (each->frame)
                each->frame(each->core, each->context);
        }
        test_clients_verify();
    }
}

bool tw_test_wait(uint32_t *ticks_waited)
{
    if (++*ticks_waited > test_server_patience())
        return false;
    tw_test_step(1);
    return true;
}

/* What a test does with a client. */

static test_client *find_client(const tw_client *client)
{
    for (uint32_t i = 0; i < clients.count; i++)
        if (clients.items[i] && clients.items[i]->core == client)
            return clients.items[i];
    test_fail("the client is NULL, has been destroyed, or had options that were wrong");
}

void tw_test_set_frame(tw_client *client, void (*frame)(tw_client *client, void *context),
                       void *context)
{
    test_client *self = find_client(client);
    self->frame = frame;
    self->context = context;
}

const void *tw_test_event_next(tw_client *client, const tw_component *kind)
{
    test_client *self = find_client(client);
    for (uint32_t i = 0; kind && i < self->events.count; i++) {
        kept_event *each = &self->events.items[i];
        if (each->kind == kind) {
            each->kind = NULL;
            return each->data;
        }
    }
    return NULL;
}

void tw_test_set_link_sized(tw_client *client, const tw_test_link *given, size_t size)
{
    test_client *self = find_client(client);
    tw_test_link link;
    if (!given || !description_upgrade(&link, sizeof link, given, size))
        test_fail("a link needs options that this version of Tickwire knows");
    tw_client_options conditions = { .latency_ms = link.latency_ms,
                                     .jitter_ms = link.jitter_ms,
                                     .loss_percent = link.loss_percent };
    randombytes_buf(&conditions.seed, sizeof conditions.seed);
    error problem;
    if (!client_simulate_network(client, &conditions, &problem))
        test_fail("%s", problem.text);
    memory_client_set_offline(&self->link, link.offline);
}
