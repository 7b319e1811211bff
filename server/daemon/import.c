#include "server/daemon/import.h"

#include "server/saves/directory.h"
#include "server/store/database/address.h"
#include "server/store/database/import.h"
#include "server/store/database/transaction.h"
#include "server/store/operations/saves.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WAIT_MS = 5000 };

typedef struct import_job {
    char file[PATH_MAX]; /* empty if the state directory has no store */
    save_directory *directory;
    save_entries saves;
    import_counts counts;
} import_job;

static void copy_save(database *db, const save_directory *directory, const save_entry *entry)
{
    save world;
    error problem = { .text = "it has gone" };
    if (save_directory_read(directory, entry->name, &world, &problem) != SAVE_DIRECTORY_FOUND) {
        database_fail(db, DATABASE_FAILED, "the save of %s: %s", entry->name, problem.text);
        return;
    }
    if (saves_exist(db, entry->name))
        database_fail(db, DATABASE_FAILED, "the store in PostgreSQL is not empty");
    save_upload upload = { entry->name, world.bytes.items, world.bytes.count,
                           .dormant = entry->dormant };
    while (upload.written < upload.size)
        upload.written = saves_write_part(db, &upload);
    if (!entry->dormant)
        database_run(db, "INSERT INTO owners (session, daemon, run) VALUES ($1, 0, 0)",
                     SQL_TEXT(entry->name));
    save_close(&world);
}

static void copy_all(database *db, void *context)
{
    import_job *self = context;
    if (database_run(db, "SELECT 1 FROM daemons"))
        database_fail(db, DATABASE_FAILED, "a daemon is using the store in PostgreSQL");
    if (*self->file)
        self->counts = import_tables(self->file, db);
    for (uint32_t i = 0; i < self->saves.count && database_ok(db); i++)
        copy_save(db, self->directory, &self->saves.items[i]);
}

/* Opening the directory locks it, which fails while its daemon is running. */
static bool find_sources(import_job *self, const char *path, error *problem)
{
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    snprintf(self->file, sizeof self->file, "%s%s", path,
             is_directory ? "/" STORE_DEFAULT_FILE : "");
    if (!is_directory)
        return true;
    if (access(self->file, F_OK) != 0)
        *self->file = '\0';
    self->directory = save_directory_open(path, problem);
    return self->directory && save_directory_list(self->directory, &self->saves, problem) &&
           (*self->file || self->saves.count ||
            error_fail(problem, "cannot import %.150s: it has no store and no save", path));
}

bool import_state(const char *path, const char *address, error *problem)
{
    if (!store_is_shared(address))
        return error_fail(problem, "--import needs --store postgresql://...");
    path = store_file(path) ? store_file(path) : path;
    import_job self = { 0 };
    store_address parsed;
    database *db = NULL;
    bool copied = find_sources(&self, path, problem) &&
                  store_address_parse(&parsed, address, NULL, problem) &&
                  store_address_open(&parsed, &db, problem) &&
                  (transaction_run(db, DATABASE_EXCLUSIVE, WAIT_MS, copy_all, &self) ||
                   error_fail(problem, "cannot import %.100s: %s", path, db->problem.text));
    if (copied)
        printf("Copied %" PRIu64 " values, %" PRIu64 " characters and %u saves.\n",
               self.counts.values, self.counts.characters, self.saves.count);
    database_close(db);
    array_free(&self.saves);
    save_directory_close(self.directory);
    return copied;
}
