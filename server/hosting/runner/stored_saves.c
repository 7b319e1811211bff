#include "server/hosting/runner/stored_saves.h"

#include "server/store/database/address.h"
#include "server/store/database/transaction.h"
#include "server/store/operations/owners.h"
#include "server/store/operations/saves.h"

#include <inttypes.h>
#include <uv.h>

enum { WAIT_MS = 2000 };

struct stored_saves {
    uv_mutex_t lock; /* of the connection */
    database *db;
};

stored_saves *stored_saves_open(const char *address, uint64_t daemon, error *problem)
{
    store_address parsed;
    stored_saves *self = allocate_or_fail(sizeof *self, problem);
    if (!self || !store_address_parse(&parsed, address, NULL, problem) ||
        !store_address_open_unchanged(&parsed, &self->db, problem)) {
        free(self);
        return NULL;
    }
    self->db->daemon = daemon;
    uv_mutex_init(&self->lock);
    return self;
}

void stored_saves_close(stored_saves *self)
{
    if (!self)
        return;
    database_close(self->db);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static bool transact(stored_saves *self, database_access access, transaction_body *body,
                     void *context, error *problem)
{
    uv_mutex_lock(&self->lock);
    bool done = transaction_run(self->db, access, WAIT_MS, body, context) ||
                error_fail(problem, "the store failed: %s", self->db->problem.text);
    uv_mutex_unlock(&self->lock);
    return done;
}

static bool fail_for_owner(uint64_t owner, error *problem)
{
    return error_fail(problem, "it is running on the daemon %" PRIu64, owner);
}

/* Reading. */

typedef struct download {
    const char *name;
    save_bytes bytes;
} download;

static bool take_part(void *context, const uint8_t *bytes, size_t size, size_t total_size)
{
    save_bytes *all = context;
    if (total_size > SAVE_MAX_BYTES || !array_reserve(all, total_size))
        return false;
    memcpy(all->items + all->count, bytes, size);
    all->count += (uint32_t)size;
    return true;
}

static void read_parts(database *db, void *context)
{
    download *self = context;
    self->bytes.count = 0;
    saves_read(db, self->name, take_part, &self->bytes);
}

/* One that is newer stays as it is, for a daemon that can open it. */
static save_directory_result read_save(stored_saves *self, const char *name, save *found,
                                       bool *store_failed, error *problem)
{
    download reading = { .name = name };
    *store_failed = !transact(self, DATABASE_READ, read_parts, &reading, problem);
    if (*store_failed || !reading.bytes.count) {
        array_free(&reading.bytes);
        return *store_failed ? SAVE_DIRECTORY_FAILED : SAVE_DIRECTORY_NOTHING;
    }
    if (save_open(found, &reading.bytes, problem) == SAVE_VALID)
        return SAVE_DIRECTORY_FOUND;
    error_set(problem, "its save cannot be opened: %s", problem->text);
    return SAVE_DIRECTORY_FAILED;
}

save_directory_result stored_saves_read(stored_saves *self, const char *name, save *found,
                                        error *problem)
{
    return read_save(self, name, found, &(bool){ false }, problem);
}

typedef struct acquisition {
    const char *name;
    uint64_t run;
    acquire_result acquired;
    bool is_saved;
} acquisition;

static void acquire(database *db, void *context)
{
    acquisition *self = context;
    uint64_t owner = owners_acquire(db, self->name, self->run);
    self->acquired = (acquire_result){ .other_owner = owner == db->daemon ? 0 : owner };
    if (self->acquired.other_owner)
        return;
    self->is_saved =
        database_run(db, "UPDATE saves SET dormant = 0 WHERE session = $1 RETURNING lost_daemons",
                     SQL_TEXT(self->name));
    self->acquired.lost_daemons = (uint32_t)database_integer(db, 0);
    /* PostgreSQL's own estimate, since a count would visit every row. */
    database_run(
        db, "SELECT greatest(reltuples, 0)::bigint FROM pg_class WHERE oid = 'saves'::regclass");
    self->acquired.save_count = (uint32_t)database_integer(db, 0);
}

save_directory_result stored_saves_load(stored_saves *self, const char *name, uint64_t run,
                                        save *found, acquire_result *acquired, error *problem)
{
    acquisition taken = { name, .run = run };
    bool is_done = transact(self, DATABASE_WRITE, acquire, &taken, problem);
    *acquired = is_done ? taken.acquired : (acquire_result){ .store_failed = true };
    if (acquired->other_owner)
        fail_for_owner(acquired->other_owner, problem);
    if (!is_done || acquired->other_owner)
        return SAVE_DIRECTORY_FAILED;
    return taken.is_saved ? read_save(self, name, found, &acquired->store_failed, problem)
                          : SAVE_DIRECTORY_NOTHING;
}

static void list_all(database *db, void *context)
{
    save_entries *entries = context;
    entries->count = 0;
    for (bool found = database_has_table(db, "saves") &&
                      database_run(db, "SELECT session, dormant, size, saved_at_s FROM saves"
                                       " ORDER BY session");
         found; found = database_next(db)) {
        save_entry entry = { .dormant = database_integer(db, 1),
                             .bytes = (uint64_t)database_integer(db, 2),
                             .saved_at = database_integer(db, 3) };
        snprintf(entry.name, sizeof entry.name, "%s", database_text(db, 0));
        if (!array_push(entries, entry))
            database_fail(db, DATABASE_FAILED, "out of memory");
    }
}

bool stored_saves_list(stored_saves *self, save_entries *entries, error *problem)
{
    return transact(self, DATABASE_READ, list_all, entries, problem);
}

typedef struct search {
    const char *name;
    bool found;
} search;

static void look_for(database *db, void *context)
{
    search *self = context;
    self->found = saves_exist(db, self->name) || owners_find(db, self->name);
}

bool stored_saves_may_have(stored_saves *self, const char *name)
{
    search wanted = { .name = name };
    return !transact(self, DATABASE_READ, look_for, &wanted, &(error){ 0 }) || wanted.found;
}

/* Writing. */

typedef struct change {
    save_upload upload;
    size_t next;
    uint64_t other_owner;
} change;

static bool is_free_to_change(database *db, change *self)
{
    uint64_t owner = owners_find(db, self->upload.session);
    self->other_owner = owner == db->daemon ? 0 : owner;
    return !self->other_owner;
}

static bool apply(stored_saves *self, transaction_body *body, change *wanted, error *problem)
{
    return transact(self, DATABASE_WRITE, body, wanted, problem) &&
           (!wanted->other_owner || fail_for_owner(wanted->other_owner, problem));
}

static void write_part(database *db, void *context)
{
    change *self = context;
    if (is_free_to_change(db, self))
        self->next = saves_write_part(db, &self->upload);
}

bool stored_saves_write(stored_saves *self, const char *name, const save_bytes *bytes, bool dormant,
                        error *problem)
{
    change wanted = { .upload = { name, bytes->items, bytes->count, .dormant = dormant } };
    for (; wanted.upload.written < bytes->count; wanted.upload.written = wanted.next)
        if (!apply(self, write_part, &wanted, problem))
            return false;
    return true;
}

static void erase(database *db, void *context)
{
    change *self = context;
    if (!is_free_to_change(db, self))
        return;
    saves_erase(db, self->upload.session);
    database_run(db, "DELETE FROM owners WHERE session = $1 AND run = 0",
                 SQL_TEXT(self->upload.session));
}

bool stored_saves_erase(stored_saves *self, const char *name, error *problem)
{
    return apply(self, erase, &(change){ .upload.session = name }, problem);
}
