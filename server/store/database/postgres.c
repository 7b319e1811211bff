#include "server/store/database/postgres.h"

#include "common/base/map.h"
#include "server/store/database/postgres_link.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_PARAMETERS = 16, MAX_QUEUED = 256 };
enum { BYTEA_OID = 17, BIGINT_OID = 20, TEXT_OID = 25 };

/* What a prepared statement gives. */
typedef enum result_kind { NO_ROWS, TEXT_ROWS, BINARY_ROWS } result_kind;

typedef struct connection {
    database base;
    postgres_link link;
    hash_map result_of_sql; /* by its address, for those that this link has prepared */
    PGresult *rows;
    int row;
    bool is_listening;
    bool was_busy; /* the last transaction that wanted to write */
} connection;

static bool exchange(connection *self)
{
    PQclear(self->rows);
    self->rows = postgres_link_exchange(&self->link);
    self->row = 0;
    return PQntuples(self->rows) > 0;
}

/* Statements. */

typedef struct statement_name {
    char text[24];
} statement_name;

static statement_name name_of(const char *sql)
{
    statement_name name;
    snprintf(name.text, sizeof name.text, "%" PRIxPTR, (uintptr_t)sql);
    return name;
}

/* Gives a result_kind, unless it fails. */
static uint32_t prepare(connection *self, const char *sql, const sql_value *parameters,
                        uint32_t count)
{
    static const Oid oids[] = {
        [SQL_IS_INTEGER] = BIGINT_OID, [SQL_IS_TEXT] = TEXT_OID, [SQL_IS_BYTES] = BYTEA_OID
    };
    uint32_t kind = map_get(&self->result_of_sql, (uintptr_t)sql);
    if (kind != MAP_ABSENT)
        return kind;

    Oid types[MAX_PARAMETERS];
    for (uint32_t i = 0; i < count; i++)
        types[i] = oids[parameters[i].type];
    postgres_link *link = &self->link;
    statement_name name = name_of(sql);
    postgres_link_queued(link, PQsendPrepare(link->handle, name.text, sql, (int)count, types));
    postgres_link_queued(link, PQsendDescribePrepared(link->handle, name.text));
    exchange(self);
    if (!self->rows)
        return MAP_ABSENT;
    kind = !PQnfields(self->rows)                ? NO_ROWS
           : PQftype(self->rows, 0) == BYTEA_OID ? BINARY_ROWS
                                                 : TEXT_ROWS;
    if (!map_put(&self->result_of_sql, (uintptr_t)sql, kind))
        database_fail(&self->base, DATABASE_FAILED, "out of memory");
    return kind;
}

static void queue_prepared(connection *self, const char *sql, const sql_value *parameters,
                           uint32_t count, result_kind kind)
{
    char digits[MAX_PARAMETERS][24];
    const char *values[MAX_PARAMETERS];
    int sizes[MAX_PARAMETERS], is_binary[MAX_PARAMETERS];
    for (uint32_t i = 0; i < count; i++) {
        sql_value each = parameters[i];
        if (each.type == SQL_IS_INTEGER)
            snprintf(digits[i], sizeof digits[i], "%" PRId64, each.integer);
        values[i] = each.type == SQL_IS_INTEGER ? digits[i] : each.text;
        is_binary[i] = each.type == SQL_IS_BYTES;
        sizes[i] = is_binary[i] ? (int)each.integer : 0;
    }
    postgres_link_queued(&self->link,
                         PQsendQueryPrepared(self->link.handle, name_of(sql).text, (int)count,
                                             values, sizes, is_binary, kind == BINARY_ROWS));
}

static void end_rows(connection *self)
{
    PQclear(self->rows);
    self->rows = NULL;
}

static bool run(database *base, const char *sql, const sql_value *parameters, uint32_t count)
{
    connection *self = (connection *)base;
    assert(count <= MAX_PARAMETERS);
    uint32_t kind = prepare(self, sql, parameters, count);
    if (database_ok(base))
        queue_prepared(self, sql, parameters, count, kind);
    end_rows(self); /* only now, since a parameter may be of the current row */
    return database_ok(base) && (kind != NO_ROWS || self->link.queued >= MAX_QUEUED) &&
           exchange(self);
}

static bool next(database *base)
{
    connection *self = (connection *)base;
    return ++self->row < PQntuples(self->rows);
}

static sql_value column(database *base, int index, sql_type wanted)
{
    const connection *self = (connection *)base;
    if (self->row >= PQntuples(self->rows) || PQgetisnull(self->rows, self->row, index))
        return SQL_NULL;
    const char *text = PQgetvalue(self->rows, self->row, index);
    if (wanted == SQL_IS_INTEGER)
        return SQL_INTEGER(strtoll(text, NULL, 10));
    return (sql_value){ wanted, PQgetlength(self->rows, self->row, index), text };
}

static bool has_table(database *base, const char *name)
{
    return database_run(base,
                        "SELECT 1 FROM pg_tables WHERE schemaname = 'tickwire' AND tablename = $1",
                        SQL_TEXT(name));
}

static uint64_t serial(database *base)
{
    database_run(base, "SELECT nextval('serial')");
    return (uint64_t)database_integer(base, 0);
}

/* Notices. Each daemon has a channel, and all share that of the daemon zero. */

static void notify(database *base, uint64_t daemon, const char *subject, const char *text)
{
    database_run(base, "SELECT pg_notify('tickwire_' || $1, $2 || ' ' || $3)", SQL_INTEGER(daemon),
                 SQL_TEXT(subject), SQL_TEXT(text));
}

static bool start_listening(connection *self)
{
    char sql[64];
    snprintf(sql, sizeof sql, "LISTEN tickwire_%" PRIu64, self->base.daemon);
    postgres_link_queue(&self->link, sql);
    postgres_link_queue(&self->link, "LISTEN tickwire_0");
    exchange(self);
    return self->is_listening = self->rows;
}

static int take_notices(database *base, notice_handler *handler, void *context)
{
    connection *self = (connection *)base;
    if (postgres_link_poll(&self->link) && !self->is_listening && start_listening(self))
        handler(context, NULL);
    for (PGnotify *each; (each = PQnotifies(self->link.handle)); PQfreemem(each))
        handler(context, each->extra);
    return PQsocket(self->link.handle);
}

/* Connecting. */

static bool connect_if_needed(connection *self)
{
    static const char *const settings[] = {
        "SET search_path = tickwire",
        "SET lock_timeout = '2s'",
        "SET statement_timeout = '4s'", /* before the link gives up */
        "SET idle_in_transaction_session_timeout = '10s'",
        /* Every statement has an index. Even a small table's scan conflicts with any write. */
        "SET enable_seqscan = off",
        "SET enable_bitmapscan = off",
        "SET plan_cache_mode = force_generic_plan",
        "SET jit = off",
    };
    if (postgres_link_poll(&self->link))
        return true;
    map_free(&self->result_of_sql);
    self->is_listening = false;
    if (!postgres_link_connect(&self->link))
        return false;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        postgres_link_queue(&self->link, settings[i]);
    exchange(self);
    return database_ok(&self->base);
}

/* Transactions. */

/* Every writer holds a lock on the empty table `writers`. LOCK comes before the snapshot is taken,
 * so an exclusive transaction sees all that the others did. */
static void begin(database *base, uint32_t wait_ms)
{
    static const char *const locks[2][2] = {
        { "LOCK writers IN ROW EXCLUSIVE MODE", "LOCK writers IN ROW EXCLUSIVE MODE NOWAIT" },
        { "LOCK writers IN EXCLUSIVE MODE", "LOCK writers IN EXCLUSIVE MODE NOWAIT" },
    };
    connection *self = (connection *)base;
    end_rows(self);
    if (!connect_if_needed(self))
        return;
    if (base->access == DATABASE_READ) {
        database_run(base, "BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY");
        return;
    }
    database_run(base, "BEGIN ISOLATION LEVEL SERIALIZABLE");
    database_run(base, locks[base->access == DATABASE_EXCLUSIVE][self->was_busy && !wait_ms]);
    self->was_busy = false;
}

static void commit(database *base)
{
    database_run(base, "COMMIT");
    if (!database_ok(base))
        return;
    exchange((connection *)base);
    base->is_in_doubt = base->status == DATABASE_UNREACHABLE && base->access != DATABASE_READ;
}

/* Whether other daemons hold the lock, so that another try is worth it. One that is frozen
 * or cut off would keep it from the whole fleet, and is disconnected here: PostgreSQL's own timeout
 * does not cover one that stops in the middle of sending or receiving. */
static bool disconnect_stalled_writers(connection *self)
{
    postgres_link_queue(&self->link,
                        "SELECT CASE WHEN wait_event_type = 'Client'"
                        "  AND state_change < now() - interval '1.5 s'"
                        "  THEN pg_terminate_backend(pid) END"
                        " FROM pg_stat_activity JOIN pg_locks USING (pid)"
                        " WHERE datname = current_database() AND usename = current_user"
                        " AND application_name = 'tickwired'"
                        " AND relation = 'writers'::regclass AND granted");
    return exchange(self);
}

static void rollback(database *base)
{
    connection *self = (connection *)base;
    /* An earlier statement's failure would make the server skip a ROLLBACK in the same batch. */
    if (self->link.queued)
        exchange(self);
    postgres_link_queue(&self->link, "ROLLBACK");
    exchange(self);
    if (base->status == DATABASE_BUSY && disconnect_stalled_writers(self))
        base->status = DATABASE_CONFLICT;
    self->was_busy |= base->status == DATABASE_BUSY;
}

/* Opening. */

static void close_connection(database *base)
{
    connection *self = (connection *)base;
    end_rows(self);
    postgres_link_free(&self->link);
    map_free(&self->result_of_sql);
    free(self);
}

static bool check_encoding(connection *self)
{
    const char *encoding = PQparameterStatus(self->link.handle, "server_encoding");
    return (encoding && (strcmp(encoding, "UTF8") == 0 || strcmp(encoding, "SQL_ASCII") == 0)) ||
           database_fail(&self->base, DATABASE_FAILED, "the database's encoding must be UTF8");
}

static void set_up(database *db)
{
    if (has_table(db, "writers"))
        return;
    database_run(db, "BEGIN ISOLATION LEVEL READ COMMITTED");
    database_run(db, "SELECT pg_advisory_xact_lock(hashtext('tickwire'))");
    /* An operator may have made the schema, for a user who has no right to. */
    if (!database_run(db, "SELECT 1 FROM pg_namespace WHERE nspname = 'tickwire'"))
        database_run(db, "CREATE SCHEMA tickwire");
    if (!has_table(db, "writers")) { /* still, now that no other daemon is here */
        database_run(db, "CREATE DOMAIN tickwire.sorted_text AS text COLLATE \"C\"");
        database_run(db, "CREATE SEQUENCE tickwire.serial START 2");
        database_run(db, "CREATE TABLE tickwire.writers ()");
    }
    database_commit(db);
}

database *postgres_open(const char *url, bool sets_up)
{
    static const database_driver driver = { begin,  commit,       rollback,        run,
                                            next,   column,       has_table,       serial,
                                            notify, take_notices, close_connection };
    connection *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base = (database){ &driver, .is_shared = true };
    if (postgres_link_init(&self->link, &self->base, url) && connect_if_needed(self) &&
        check_encoding(self) && sets_up)
        set_up(&self->base);
    return &self->base;
}
