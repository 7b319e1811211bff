/* Fails one allocation of a whole host, with its port, admin port, workers and saves, and of a real
 * client beside it. Each trial is a process of its own, which must end by itself, with no crash
 * and no leak, and leave a save that loads. */
#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "common/cli/options.h"
#include "server/admin/admin.h"
#include "server/saves/directory.h"
#include "tests/fuzz/target.h"
#include "tests/limits/alloc_failure.h"

#include <tickwire/client.h>

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_REACHED = 3, AT_ONCE = 4, HANG_S = 60 };

#define TIMEOUT_S 3.0 /* counted only from the failed allocation, to allow for slow machines */

static uv_loop_t loop;
static tw_client *client;

static void run_once(void)
{
    uv_run(&loop, UV_RUN_NOWAIT);
    if (client)
        tw_client_poll(client, clock_now_seconds());
    uv_sleep(1);
}

static bool await_snapshots(uint64_t count)
{
    uint64_t wanted = client ? tw_client_get_status(client)->snapshots_received + count : 0;
    for (double limit = clock_now_seconds() + TIMEOUT_S; client && clock_now_seconds() < limit;) {
        run_once();
        if (!alloc_failure_happened())
            limit = clock_now_seconds() + TIMEOUT_S;
        if (tw_client_get_status(client)->snapshots_received >= wanted)
            return true;
        if (tw_client_poll(client, clock_now_seconds()) == TW_CLOSED)
            break;
    }
    return false;
}

/* Returns whether the request succeeded. Nothing here allocates. */
static bool admin_request(const admin *port, const char *request, const char *body)
{
    char text[512];
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", admin_port(port), &address);
    int size = snprintf(text, sizeof text, "%s HTTP/1.0\r\nContent-Length: %zu\r\n\r\n%s", request,
                        strlen(body), body);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(connection, (struct sockaddr *)&address, sizeof address) == 0);
    REQUIRE(write(connection, text, (size_t)size) == size);
    ssize_t received;
    while ((received = recv(connection, text, sizeof text, MSG_DONTWAIT)) < 0 && errno == EAGAIN)
        run_once();
    close(connection);
    return received > 9 && text[9] == '2';
}

static bool run_client_and_requests(const session_manager *sessions, const admin *port)
{
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%u", manager_describe(sessions).port.port);
    client =
        tw_client_connect(&(tw_client_options){ .address = address, .timeout_ms = HANG_S * 1000 });
    bool ok = await_snapshots(3);
    ok &= admin_request(port, "POST /v1/sessions",
                        "{\"name\":\"lobby\",\"settings\":{\"acts\":\"1\"}}");
    ok &= admin_request(port, "POST /v1/sessions/lobby/entities",
                        "{\"components\":{\"Spot\":{\"x\":1}}}");
    ok &= admin_request(port, "GET /v1/sessions/lobby/entities?with=Act&values=true", "");
    ok &= admin_request(port, "GET /v1/sessions/default/map", "");
    ok &= admin_request(port, "GET /v1/sessions/default/players", "");
    ok &= admin_request(port, "GET /metrics", "");
    ok &= admin_request(port, "DELETE /v1/sessions/lobby", "");
    ok &= admin_request(port, "POST /v1/sessions/default/save", "");
    ok &= admin_request(port, "POST /v1/reload", "");
    ok &= await_snapshots(2);
    tw_client_destroy(client);
    client = NULL;
    run_once();
    return ok;
}

/* Runs a host as the daemon's main does. Returns whether everything worked. */
static bool run_host(const char *folder, bool with_traffic)
{
    manager_config config = {
        .game = "fuzzed",
        .settings = (const char *const[]){ "rate=240", NULL },
        .listen.host = "127.0.0.1",
        .port = { .max_clients = 2, .handshake_timeout_ms = 5000, .idle_timeout_ms = 5000 },
        .state_dir = folder,
        .program = TICKWIRED,
        .dry_run_timeout_s = 60,
        .workers = 1,
        .max_sessions = 2,
        .max_saves = 2,
        .empty_timeout_s = HANG_S,
        .stuck_timeout_s = HANG_S
    };
    error problem;
    session_manager *sessions = manager_open(&loop, &config, &problem);
    admin *port = sessions ? admin_open(&loop, &(admin_config){ .listen.host = "127.0.0.1" },
                                        sessions, &problem)
                           : NULL;
    bool ok = port && manager_start(sessions, &problem) &&
              (!with_traffic || run_client_and_requests(sessions, port));
    if (sessions)
        manager_close(sessions, "the trial is over");
    uv_run(&loop, UV_RUN_DEFAULT);
    admin_close(port);
    return sessions && manager_free(sessions) && ok;
}

static void expect_save_and_remove(const char *folder)
{
    error problem;
    save found;
    save_directory *saves = save_directory_open(folder, &problem);
    REQUIRE(saves && save_directory_load(saves, DEFAULT_SESSION_NAME, &found, (save_listener){ 0 },
                                         &problem) == SAVE_DIRECTORY_FOUND);
    REQUIRE(found.names.count > 0);
    save_close(&found);
    save_directory_close(saves);

    glob_t files;
    REQUIRE(chdir(folder) == 0 && glob("*", 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        REQUIRE(!strstr(files.gl_pathv[i], "damaged") && unlink(files.gl_pathv[i]) == 0);
    globfree(&files);
    REQUIRE(rmdir(folder) == 0);
}

static int run_trial(uint32_t failing_allocation)
{
    char folder[] = "/tmp/tickwire-alloc_failure-XXXXXX";
    alarm(HANG_S);
    REQUIRE(mkdtemp(folder) && uv_loop_init(&loop) == 0);
    REQUIRE(run_host(folder, false));

    alloc_failure_begin(failing_allocation);
    bool ok = run_host(folder, true);
    bool reached = alloc_failure_end();
    REQUIRE(reached || ok);
    expect_save_and_remove(folder);
    REQUIRE(uv_loop_close(&loop) == 0);
    return reached ? EXIT_SUCCESS : NOT_REACHED;
}

int main(int argc, char **argv)
{
    uint32_t first, every, count, tried = 0, failed = 0;
    const option_spec options[] = {
        { "first", "N", "The first allocation to fail", "1", .count = &first, .min = 1,
          .max = 1e9 },
        { "every", "N", "Fail one in this many", "1", .count = &every, .min = 1, .max = 1e9 },
        { "count", "N", "Stop after this many", "100000", .count = &count, .min = 1, .max = 1e9 },
        { 0 },
    };
    options_parse(
        &(program_spec){ "test_host_alloc_failure", "Fails allocations in turn.", options }, argc,
        argv);
    signal(SIGPIPE, SIG_IGN);
    log_set_level(count == 1 ? LOG_INFO : LOG_ERROR + 1);

    for (bool done = false; !done && tried < count;) {
        pid_t trials[AT_ONCE];
        uint32_t started = 0;
        for (; started < AT_ONCE && tried + started < count; started++)
            if ((trials[started] = fork()) == 0)
                return run_trial(first + (tried + started) * every);
        for (uint32_t i = 0; i < started; i++, tried++) {
            int status;
            REQUIRE(trials[i] > 0 && waitpid(trials[i], &status, 0) == trials[i]);
            bool not_reached = WIFEXITED(status) && WEXITSTATUS(status) == NOT_REACHED;
            done |= not_reached;
            if (status && !not_reached && ++failed)
                fprintf(stderr, "failed: --first %u --count 1\n", first + tried * every);
            done |= failed > 100;
        }
    }
    printf("%u trials, %u failed\n", tried, failed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
