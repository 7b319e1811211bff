#include "server/store/database/postgres_link.h"

#include "common/base/text.h"
#include "common/cli/clock.h"

#include <poll.h>
#include <string.h>

#define CONNECT_TIMEOUT_S "3"
enum { SILENCE_LIMIT_S = 5, RECONNECT_DELAY_US = 250000 };

/* Failures. */

/* The first line says what happened. Later ones give hints, or quote a row's values. */
static error first_line(const char *message)
{
    error line = { 0 };
    text_copy_printable(line.text, sizeof line.text, message, strcspn(message, "\n"));
    return line;
}

static void disconnect(postgres_link *self)
{
    PQfinish(self->handle);
    self->handle = NULL;
    self->queued = 0;
}

static bool lose_connection(postgres_link *self)
{
    database_fail(self->db, DATABASE_UNREACHABLE, "lost the connection to PostgreSQL: %s",
                  first_line(PQerrorMessage(self->handle)).text);
    disconnect(self);
    return false;
}

static database_status status_of(const char *sqlstate)
{
    static const struct {
        const char *start;
        database_status status;
    } known[] = {
        { "08", DATABASE_UNREACHABLE },    /* connection exception */
        { "25006", DATABASE_UNREACHABLE }, /* read-only: it has become a standby */
        { "25P03", DATABASE_UNREACHABLE }, /* idle in a transaction for too long */
        { "40", DATABASE_CONFLICT },       /* serialization failure, or deadlock */
        { "42P05", DATABASE_UNREACHABLE }, /* a statement is prepared, and we do not know it */
        { "53100", DATABASE_FULL },        { "55P03", DATABASE_BUSY }, /* lock not available */
        { "57P", DATABASE_UNREACHABLE }, /* shutting down, or starting */
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strncmp(sqlstate, known[i].start, strlen(known[i].start)) == 0)
            return known[i].status;
    return DATABASE_FAILED;
}

static void report_error(postgres_link *self, const PGresult *result)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    database_status status = sqlstate ? status_of(sqlstate) : DATABASE_UNREACHABLE;
    if (status == DATABASE_BUSY)
        database_fail(self->db, status, "another program has locked the database");
    else
        database_fail(self->db, status, "%s: %s",
                      status == DATABASE_FULL ? "no room to write" : "PostgreSQL",
                      first_line(message ? message : PQresultErrorMessage(result)).text);
    if (status == DATABASE_UNREACHABLE)
        disconnect(self);
}

/* Connecting. */

/* A password with a bare @ or / spills into these parts, which libpq's messages quote. */
static bool may_hold_password(const PQconninfoOption *option)
{
    if (strcmp(option->keyword, "port") == 0)
        return option->val[strspn(option->val, "0123456789,")];
    return (strcmp(option->keyword, "host") == 0 || strcmp(option->keyword, "dbname") == 0) &&
           strchr(option->val, '@');
}

static bool is_valid_url(const char *url)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_valid = options;
    for (const PQconninfoOption *each = options; is_valid && each->keyword; each++)
        is_valid = !each->val || !may_hold_password(each);
    PQconninfoFree(options);
    return is_valid;
}

bool postgres_link_init(postgres_link *self, database *db, const char *url)
{
    *self = (postgres_link){ db, .url = strdup(url) };
    if (!self->url)
        return database_fail(db, DATABASE_FAILED, "out of memory");
    return is_valid_url(url) ||
           database_fail(
               db, DATABASE_FAILED,
               "expected postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with "
               "each @ / %% or space in a password written as %%40 %%2F %%25 or %%20");
}

void postgres_link_free(postgres_link *self)
{
    disconnect(self);
    free(self->url);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

bool postgres_link_connect(postgres_link *self)
{
    /* The URL overrides those before it. */
    const char *const keys[] = { "connect_timeout", "target_session_attrs", "dbname",
                                 "client_encoding", "application_name",     NULL };
    const char *const values[] = { CONNECT_TIMEOUT_S, "read-write", self->url, "UTF8",
                                   "tickwired" };
    if (clock_now_us() >= self->next_attempt_us) {
        self->handle = PQconnectdbParams(keys, values, true);
        PQsetNoticeProcessor(self->handle, ignore_notice, NULL);
        if (PQstatus(self->handle) == CONNECTION_OK && PQsetnonblocking(self->handle, true) == 0 &&
            PQenterPipelineMode(self->handle))
            return true;
        self->refusal = first_line(PQerrorMessage(self->handle));
        self->next_attempt_us = clock_now_us() + RECONNECT_DELAY_US;
        disconnect(self);
    }
    return database_fail(self->db, DATABASE_UNREACHABLE, "%s", self->refusal.text);
}

bool postgres_link_poll(postgres_link *self)
{
    /* The first read may bring the server's last words, and only the second the end. */
    for (int reads = 0; self->handle && reads < 2; reads++)
        if (!PQconsumeInput(self->handle))
            disconnect(self);
    return self->handle;
}

/* Commands. */

void postgres_link_queued(postgres_link *self, int sent)
{
    if (sent)
        self->queued++;
    else
        lose_connection(self);
}

void postgres_link_queue(postgres_link *self, const char *sql)
{
    postgres_link_queued(self, PQsendQueryParams(self->handle, sql, 0, NULL, NULL, NULL, NULL, 0));
}

static bool await_result(postgres_link *self)
{
    for (;;) {
        int unsent = PQflush(self->handle);
        if (unsent < 0)
            return lose_connection(self);
        if (!PQisBusy(self->handle))
            return true;
        struct pollfd socket = { PQsocket(self->handle),
                                 .events = unsent ? POLLIN | POLLOUT : POLLIN };
        if (poll(&socket, 1, SILENCE_LIMIT_S * 1000) == 0) {
            disconnect(self);
            return database_fail(self->db, DATABASE_UNREACHABLE,
                                 "PostgreSQL has not answered for %d s", SILENCE_LIMIT_S);
        }
        if (!PQconsumeInput(self->handle))
            return lose_connection(self);
    }
}

PGresult *postgres_link_exchange(postgres_link *self)
{
    if (!self->handle || !PQpipelineSync(self->handle))
        lose_connection(self);
    self->queued = 0;
    PGresult *last = NULL;
    bool has_failed = false, is_synced = false;
    while (!is_synced && self->handle && await_result(self)) {
        PGresult *result = PQgetResult(self->handle);
        if (!result) { /* between two commands */
            if (PQstatus(self->handle) != CONNECTION_OK)
                lose_connection(self);
            continue;
        }
        is_synced = PQresultStatus(result) == PGRES_PIPELINE_SYNC;
        if (PQresultStatus(result) == PGRES_FATAL_ERROR) {
            has_failed = true;
            report_error(self, result);
        }
        PQclear(is_synced ? result : last);
        last = is_synced ? last : result;
    }
    if (is_synced && !has_failed)
        return last;
    PQclear(last);
    return NULL;
}
