#include "server/harness/test_server.h"

#include "common/cli/clock.h"
#include "common/tickets/ticket.h"
#include "server/calls/game_message.h"
#include "server/calls/store_call.h"
#include "server/harness/backend.h"
#include "server/harness/failure.h"
#include "server/harness/virtual_clock.h"
#include "server/hosting/host/host.h"
#include "server/json/document.h"
#include "server/json/struct_json.h"
#include "server/loader/lua/script.h"

#include <stdio.h>
#include <time.h>

enum { SECOND_US = 1000000, MAX_CLIENTS = 10000, MAX_SESSIONS = 10000 };

#define AUDIENCE "tickwire-test"

static const ticket_secret secret = { TICKET_MIN_SECRET, "the secret of every test's tickets" };

static struct {
    uv_loop_t loop;
    manager_config config;
    session_manager *manager;
    memory_network *network;
    const char *folder;
    char state_dir[PATH_MAX];
    uint32_t crashes;
    uint32_t tick_rate;
    void (*start_store_call)(service *store, service_call *call);
    ARRAY(char *) tickets;
} server;

/* Time. */

/* The default session's deadlines are whole ticks from a whole second. A step ends just before one,
 * so each step has exactly one tick, and the clients' frames come as late as they can. */
static uint64_t next_step_end_us(void)
{
    uint64_t now_us = clock_now_us(), tick = (now_us + 2) * server.tick_rate / SECOND_US + 1;
    return tick * SECOND_US / server.tick_rate - 1;
}

static void run_one_step(void)
{
    backend_expire();
    virtual_clock_run_until(&server.loop, next_step_end_us());
}

static void require_no_failure(void)
{
    if (manager_describe(server.manager).totals.failed_sessions)
        test_fail("a session has failed; the log above says why");
    session_host *host;
    for (uint32_t i = 0; (host = manager_at(server.manager, i)); i++) {
        session *running = host_runner(host)->session;
        if (running && vm_has_skipped_code(session_game_context(session_world(running))))
            test_fail("the game has had an error; the log above has it");
    }
}

void test_server_advance(void)
{
    run_one_step();
    require_no_failure();
}

void test_server_settle(void)
{
    virtual_clock_settle(&server.loop);
}

uint32_t test_server_patience(void)
{
    return TW_TEST_PATIENCE_SECONDS * server.tick_rate;
}

/* Starting and stopping. */

/* The store has a thread. Waiting for it here keeps the order of replies the same on every run. */
static void finish_store_call(service *store, service_call *call)
{
    uint64_t seen = virtual_clock_signals();
    server.start_store_call(store, call);
    virtual_clock_await_signal(seen);
}

static void start_manager(void)
{
    error problem;
    server.manager = manager_open(&server.loop, &server.config, &problem);
    if (!server.manager ||
        !net_add(manager_net(server.manager), memory_network_listen(server.network), &problem))
        test_fail("%s", problem.text);

    service *store = services_find(manager_services(server.manager), STORE_SERVICE);
    server.start_store_call = store->start;
    store->start = finish_store_call;
    services_find(manager_services(server.manager), "http")->start = backend_take_call;
    if (!manager_start(server.manager, &problem))
        test_fail("%s", problem.text);
    virtual_clock_settle(&server.loop);
    require_no_failure();
    server.tick_rate = session_statistics(test_server_session(NULL)).tick_rate;
}

static void stop_manager(void)
{
    manager_close(server.manager, "the server is shutting down");
    while (uv_loop_alive(&server.loop)) {
        backend_abort();
        run_one_step();
    }
    if (!manager_free(server.manager))
        test_fail("not every session was saved; the log above says why");
}

void test_server_open(const test_server_options *options, const tw_test *test)
{
    static const char *const no_settings[] = { NULL };
    server.folder = options->folder;
    snprintf(server.state_dir, sizeof server.state_dir, "%s/0", server.folder);
    server.config = (manager_config){
        .game = options->code->description->name,
        .code = options->code,
        .settings = test->settings ? test->settings : no_settings,
        .seed = options->seed,
        .port = { MAX_CLIENTS, .handshake_timeout_ms = 10000, .idle_timeout_ms = 10000,
                  .audience = AUDIENCE, .secret = test->tickets ? secret.bytes : NULL,
                  .secret_size = test->tickets ? secret.size : 0 },
        .state_dir = server.state_dir,
        .max_sessions = MAX_SESSIONS,
        .max_entities = TW_MAX_ENTITIES,
        .max_saves = UINT32_MAX,
        .empty_timeout_s = 30,
        .stuck_timeout_s = 5,
    };
    virtual_random_seed(options->seed);
    error problem = { .text = "cannot start the event loop" };
    if (uv_loop_init(&server.loop) != 0 || !(server.network = memory_network_create(&problem)))
        test_fail("%s", problem.text);
    start_manager();
}

void test_server_close(void)
{
    stop_manager();
    uv_loop_close(&server.loop);
    memory_network_destroy(server.network);
    backend_free();
    for (uint32_t i = 0; i < server.tickets.count; i++)
        free(server.tickets.items[i]);
    array_free(&server.tickets);
}

void tw_test_restart(void)
{
    stop_manager();
    start_manager();
}

static void copy_folder(const char *from, const char *to)
{
    uv_fs_t listing, job;
    bool copied = uv_fs_scandir(NULL, &listing, from, 0, NULL) >= 0 && mkdir(to, 0700) == 0;
    for (uv_dirent_t entry; copied && uv_fs_scandir_next(&listing, &entry) == 0;) {
        char source[PATH_MAX], target[PATH_MAX];
        copied = snprintf(source, PATH_MAX, "%s/%s", from, entry.name) < PATH_MAX &&
                 snprintf(target, PATH_MAX, "%s/%s", to, entry.name) < PATH_MAX &&
                 uv_fs_copyfile(NULL, &job, source, target, 0, NULL) == 0;
    }
    uv_fs_req_cleanup(&listing);
    if (!copied)
        test_fail("cannot copy %s", from);
}

/* The old server shuts down as usual, but the new one gets the files as they were before that. */
void tw_test_crash(void)
{
    char survivor[PATH_MAX];
    snprintf(survivor, sizeof survivor, "%s/%u", server.folder, ++server.crashes);
    virtual_clock_settle(&server.loop);
    copy_folder(server.state_dir, survivor);
    memory_network_cut(server.network);
    stop_manager();
    memcpy(server.state_dir, survivor, sizeof survivor);
    start_manager();
}

/* Sessions. */

memory_network *test_server_network(void)
{
    return server.network;
}

services *test_server_services(void)
{
    return manager_services(server.manager);
}

static session_host *find_host(const char *name)
{
    virtual_clock_settle(&server.loop);
    session_host *host = manager_find(server.manager, name && *name ? name : DEFAULT_SESSION_NAME);
    return host && host->created ? host : NULL;
}

session *test_server_session(const char *name)
{
    session_host *host = find_host(name);
    return host ? host_runner(host)->session : NULL;
}

tw_world *tw_test_world(const char *session_name)
{
    session *found = test_server_session(session_name);
    return found ? session_world(found) : NULL;
}

static void on_saved(void *context, const char *failure)
{
    if (failure)
        test_fail("the session was not saved: %s", failure);
    *(bool *)context = true;
}

void tw_test_save(void)
{
    session_host *host;
    for (uint32_t i = 0; (host = manager_at(server.manager, i)); i++) {
        bool is_saved = false;
        host_request request = { .done = on_saved, .context = &is_saved };
        host_save(host, &request);
        virtual_clock_settle(&server.loop);
        while (!is_saved) /* it is too close to its next tick */
            test_server_advance();
    }
}

void tw_test_message_send(const char *session_name, const tw_component *kind, const void *data)
{
    session_host *host = find_host(session_name);
    if (!host)
        test_fail("no session named %.64s is running", session_name ? session_name : "default");
    if (!kind || !data || !session_message_kind(host_runner(host)->session, kind->name))
        test_fail("a message needs a value, and a kind that is one of the game's messages");

    json_t *fields = struct_to_json(&(json_conversion){ 0 }, kind, data);
    char *value = document_write(fields, 0);
    control_writer writer = { 0 };
    game_message_write(&writer, &(game_message){ "", "", kind->name, value });
    test_require_memory(value && !writer.out_of_memory);
    message item = control_as_message(&writer);
    item.kind = MESSAGE_GAME;
    error problem;
    if (!host_deliver_game_message(host, &item, &problem))
        test_fail("%s", problem.text);
    control_writer_free(&writer);
    free(value);
    json_decref(fields);
}

const char *tw_test_ticket(const char *player, const char *session_name, const char *data)
{
    char *ticket = malloc(TICKET_CAPACITY);
    test_require_memory(ticket && array_push(&server.tickets, ticket));
    ticket_request request = { player ? player : "", AUDIENCE, session_name, data,
                               time(NULL) + 300 };
    error problem;
    if (!ticket_issue(&request, &secret, ticket, &problem))
        test_fail("%s", problem.text);
    return ticket;
}
