#include "server/store/database/address.h"

#include "common/cli/log.h"
#include "server/store/database/postgres.h"
#include "server/store/database/schema.h"
#include "server/store/database/sqlite.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#define SQLITE_SCHEME "sqlite:"

static bool starts_with(const char *text, const char *start)
{
    return text && strncmp(text, start, strlen(start)) == 0;
}

bool store_is_shared(const char *address)
{
    return starts_with(address, "postgresql://") || starts_with(address, "postgres://");
}

const char *store_file(const char *address)
{
    size_t length = strlen(SQLITE_SCHEME);
    return starts_with(address, SQLITE_SCHEME) && address[length] ? address + length : NULL;
}

bool store_address_parse(store_address *self, const char *address, const char *state_dir,
                         error *problem)
{
    *self = (store_address){ .is_shared = store_is_shared(address) };
    if (!address || !*address)
        return !state_dir ||
               snprintf(self->text, PATH_MAX, "%s/" STORE_DEFAULT_FILE, state_dir) < PATH_MAX ||
               error_fail(problem, "the path of the state directory is too long");
    const char *text = self->is_shared ? address : store_file(address);
    if (!text || snprintf(self->text, PATH_MAX, "%s", text) >= PATH_MAX)
        return error_fail(problem,
                          "bad --store: expected " SQLITE_SCHEME "PATH or postgresql://...");
    if (self->is_shared)
        return true;
    store_address copy = *self;
    const char *folder = dirname(copy.text);
    return access(folder, W_OK | X_OK) == 0 || (state_dir && strcmp(folder, state_dir) == 0) ||
           error_fail(problem, "cannot keep the store in %.150s: %s", folder, strerror(errno));
}

/* Sets `*opened` only on success. */
static database_status open_database(const store_address *self, database **opened, bool migrates,
                                     error *problem)
{
    const char *path = *self->text ? self->text : NULL;
    database *db =
        self->is_shared ? postgres_open(self->text, migrates) : sqlite_open(path, schema_check);
    if (db && database_ok(db) && (migrates ? schema_migrate : schema_check)(db)) {
        *opened = db;
        return DATABASE_OK;
    }
    database_status status = db ? db->status : DATABASE_FAILED;
    const char *name = self->is_shared ? "in PostgreSQL" : path;
    error_set(problem, "cannot use the store %.100s: %s", name ? name : "in memory",
              db ? db->problem.text : "out of memory");
    database_close(db);
    return status;
}

/* A full disk does not keep a lone daemon from starting: each call then tries again. */
static bool open_if_exists(const store_address *self, database **opened, bool migrates,
                           error *problem)
{
    if (!self->is_shared && access(self->text, F_OK) != 0)
        return true;
    database_status status = open_database(self, opened, migrates, problem);
    bool can_wait = status == DATABASE_FULL && !self->is_shared;
    if (can_wait)
        log_warning("%s", problem->text);
    return status == DATABASE_OK || can_wait;
}

bool store_address_open(const store_address *self, database **opened, error *problem)
{
    return open_database(self, opened, true, problem) == DATABASE_OK;
}

bool store_address_open_existing(const store_address *self, database **opened, error *problem)
{
    return open_if_exists(self, opened, true, problem);
}

bool store_address_open_unchanged(const store_address *self, database **opened, error *problem)
{
    return open_if_exists(self, opened, false, problem);
}

bool store_check(const char *address, const char *state_dir, error *problem)
{
    store_address parsed;
    database *db = NULL;
    bool works = store_address_parse(&parsed, address, state_dir, problem) &&
                 store_address_open_unchanged(&parsed, &db, problem);
    database_close(db);
    return works;
}
