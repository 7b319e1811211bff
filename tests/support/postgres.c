#define _GNU_SOURCE
#include "tests/support/postgres.h"

#include "tests/support/loopback.h"

#include <criterion/criterion.h>
#include <libpq-fe.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static PGconn *own;
static char name[32];

static const char *server_url(void)
{
    const char *url = getenv("TEST_POSTGRES_URL");
    cr_assert_not_null(url, "run this through ctest, or tests/support/postgres.py");
    return url;
}

static void connect_to(const char *url)
{
    PQfinish(own);
    own = PQconnectdb(url);
    cr_assert_eq(PQstatus(own), CONNECTION_OK, "%s", PQerrorMessage(own));
}

int64_t postgres_run(const char *sql)
{
    PGresult *result = PQexec(own, sql);
    cr_assert_neq(PQresultStatus(result), PGRES_FATAL_ERROR, "%s", PQerrorMessage(own));
    int64_t value = PQntuples(result) ? strtoll(PQgetvalue(result, 0, 0), NULL, 10) : 0;
    PQclear(result);
    return value;
}

const char *postgres_create_database(void)
{
    static char url[256];
    char sql[64];
    snprintf(name, sizeof name, "test_%d", getpid());
    snprintf(url, sizeof url, "%s/postgres", server_url());
    connect_to(url);
    snprintf(sql, sizeof sql, "CREATE DATABASE %s", name);
    postgres_run(sql);
    snprintf(url, sizeof url, "%s/%s", server_url(), name);
    connect_to(url);
    postgres_run("SET search_path = tickwire");
    return url;
}

/* The relay. */

enum { MAX_SOCKETS = 32, STATE_CHECK_MS = 5 };

static struct sockaddr_in server;
static _Atomic relay_state state, next_state;
static atomic_int answers_left = -1;

/* After the listener and a gap come pairs: a client, and its connection to the server. */
static struct pollfd sockets[MAX_SOCKETS];

static void close_pair(size_t either)
{
    for (size_t i = either & ~1UL; i <= (either | 1) && sockets[i].fd >= 0; i++) {
        close(sockets[i].fd);
        sockets[i].fd = -1;
    }
}

static void accept_client(void)
{
    size_t at = 2;
    while (at < MAX_SOCKETS - 2 && sockets[at].fd >= 0)
        at += 2;
    sockets[at].fd = accept4(sockets[0].fd, NULL, NULL, SOCK_CLOEXEC);
    sockets[at + 1].fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (size_t i = at; i <= at + 1; i++)
        setsockopt(sockets[i].fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    if (connect(sockets[at + 1].fd, (struct sockaddr *)&server, sizeof server) != 0)
        close_pair(at);
}

static void forward(size_t from)
{
    static char bytes[1 << 16];
    if (from % 2 && answers_left >= 0 && answers_left-- == 0) {
        state = next_state;
        return;
    }
    ssize_t size = read(sockets[from].fd, bytes, sizeof bytes);
    if (size <= 0 || send(sockets[from ^ 1].fd, bytes, (size_t)size, MSG_NOSIGNAL) != size)
        close_pair(from);
}

static void *relay(void *unused)
{
    for (;;) {
        poll(sockets, state == RELAY_FROZEN ? 0 : MAX_SOCKETS, STATE_CHECK_MS);
        for (size_t i = 2; i < MAX_SOCKETS; i++)
            if (state == RELAY_DOWN)
                close_pair(i);
            else if (state == RELAY_WORKS && sockets[i].fd >= 0 && sockets[i].revents)
                forward(i);
        if (state != RELAY_FROZEN && sockets[0].revents)
            accept_client();
        for (size_t i = 0; i < MAX_SOCKETS; i++)
            sockets[i].revents = 0;
    }
    return unused;
}

const char *postgres_start_relay(void)
{
    const char *start = server_url(), *port = strrchr(start, ':') + 1;
    server = loopback_address("127.0.0.1", (uint16_t)strtoul(port, NULL, 10));
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        sockets[i] = (struct pollfd){ -1, .events = POLLIN };

    int listener = sockets[0].fd = loopback_listen();
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, relay, NULL), 0);
    static char url[256];
    snprintf(url, sizeof url, "%.*s%u/%s", (int)(port - start), start, local_port(listener), name);
    return url;
}

void postgres_set_relay(relay_state new_state)
{
    answers_left = -1;
    state = new_state;
}

void postgres_set_relay_after(uint32_t answers, relay_state new_state)
{
    next_state = new_state;
    answers_left = (int)answers;
}
