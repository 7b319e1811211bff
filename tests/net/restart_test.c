/* A used ticket stays used when the server starts again on the same state directory. */
#include "common/tickets/ticket.h"
#include "server/net/ticket_writer.h"
#include "tests/net/fixture.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECRET "0123456789abcdef0123456789abcdef"

static const ticket_secret secret = { 32, SECRET };
static raw_client *const client = &fixture.clients[0];
static char ann[TICKET_CAPACITY], bob[TICKET_CAPACITY];
static error problem;

static void issue_tickets(void)
{
    scratch_enter();
    ticket_request request = { "player", "tickwire", .expires = time(NULL) + 600 };
    cr_assert(ticket_issue(&request, &secret, ann, &problem));
    cr_assert(ticket_issue(&request, &secret, bob, &problem));
}

TestSuite(restart, .init = issue_tickets, .fini = scratch_remove);

Test(restart, a_ticket_stays_used_after_a_kill_and_after_a_shutdown)
{
    static process daemon;
    file_write("secret", SECRET);
    const char *const tickets[] = { ann, bob, NULL };
    for (size_t run = 0; run < COUNT_OF(tickets); run++) {
        START_DAEMON(&daemon, "--state-dir", "state", "--ticket-secret-file", "secret");
        tw_client_options options = { .address = daemon.address };
        for (size_t i = 0; i <= run && (options.ticket = tickets[i]); i++) {
            if (i < run)
                expect_closed(player_connect(&options), "used already");
            else
                expect_ticks(player_connect(&options), 1);
        }
        players_leave();
        (run ? process_stop : process_kill)(&daemon);
    }
}

static void start(void)
{
    fixture = (net_fixture){ .state_dir = "." };
    fixture_start((connections_config){
        .audience = "tickwire", .secret = secret.bytes, .secret_size = secret.size });
}

static void restart(void)
{
    fixture_stop();
    start();
}

static void present(const char *ticket)
{
    if (client->host)
        raw_free(client);
    *client = (raw_client){ 0 };
    cr_assert(credential_from_ticket(&client->credential, ticket, &problem));
    connect_client(client);
    raw_begin_handshake(client, "");
}

static void expect_admitted(const char *ticket)
{
    present(ticket);
    AWAIT(client->has_token || client->disconnected, run_all());
    cr_assert(client->has_token, "%s", client->goodbye.text);
    raw_quit(client);
}

static void expect_refused(const char *ticket, const char *reason)
{
    present(ticket);
    expect_goodbye(client, reason);
}

static off_t file_size(void)
{
    struct stat status;
    return stat("used-tickets", &status) == 0 ? status.st_size : -1;
}

Test(restart, a_refused_ticket_is_given_back)
{
    start();
    fixture.refusal = "not yet";
    expect_refused(ann, "not yet");
    restart();
    expect_admitted(ann);
    fixture_stop();
}

Test(restart, a_torn_last_record_costs_no_other)
{
    start();
    expect_admitted(ann);
    fixture_stop();
    cr_assert_eq(truncate("used-tickets", file_size() + 21), 0);
    start();
    expect_admitted(bob);
    restart();
    expect_refused(ann, "used already");
    expect_refused(bob, "used already");
    fixture_stop();
}

Test(restart, a_file_that_cannot_be_read_is_named)
{
    cr_assert_eq(mkdir("used-tickets", 0700), 0);
    cr_assert_null(ticket_writer_open(NULL, ".", &(used_tickets){ 0 }, NULL, NULL, &problem));
    assert_contains(problem.text, "cannot read used-tickets in the state directory: Is a dir");
}

/* Opening a FIFO waits for a reader, as on a stalled disk. Flushing it then fails. */
Test(restart, a_stalled_disk_only_delays_a_login_and_is_caught_up_with)
{
    signal(SIGPIPE, SIG_IGN);
    cr_assert_eq(mkfifo("used-tickets-partial", 0600), 0);
    start();
    double began = clock_now_seconds();
    expect_admitted(ann);
    cr_assert_geq(clock_now_seconds() - began, CONNECTION_DISK_TIMEOUT_MS / 1e3);
    expect_refused(ann, "used already");

    int reader = open("used-tickets-partial", O_RDONLY | O_NONBLOCK);
    AWAIT(file_size() > 0, run_all());
    close(reader);
    restart();
    expect_refused(ann, "used already");
    fixture_stop();
}

static void ignore_version(void *context, uint64_t version)
{
    (void)context, (void)version;
}

static bool use(used_tickets *set, uint64_t number, double expires, int64_t now)
{
    return used_tickets_add(set, (uint8_t *)(uint64_t[]){ 2 * number }, expires, now, &problem);
}

/* Each round's tickets expire before the next. The last has more than the set's list of changes. */
Test(restart, the_file_stays_small_and_loses_no_ticket_that_is_still_good)
{
    enum { ROUNDS = 20, EACH = 500, LAST = USED_TICKETS_MAX_CHANGES + 1 };
    used_tickets set = { 0 }, again = { 0 };
    uv_loop_t *loop = uv_default_loop();
    ticket_writer *journal = ticket_writer_open(loop, ".", &set, ignore_version, NULL, &problem);
    uint64_t number = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        bool is_last = round == ROUNDS, used = true;
        for (int i = 0; i < (is_last ? LAST : EACH); i++)
            used &= use(&set, number++, is_last ? 4e9 : round + 1, round);
        cr_assert(used && ticket_writer_update(journal));
        uv_run(loop, UV_RUN_DEFAULT);
        cr_assert(is_last || file_size() <= 16 * (4 * EACH + 1024));
    }
    ticket_writer_close(journal);

    ticket_writer_close(ticket_writer_open(loop, ".", &again, NULL, NULL, &problem));
    cr_assert_eq(again.expiries.count, LAST);
    cr_assert_not(use(&again, number - 1, 4e9, ROUNDS));
    used_tickets_free(&set);
    used_tickets_free(&again);
}
