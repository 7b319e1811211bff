#include "server/store/store.h"

#include "common/base/text.h"
#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "server/calls/store_call.h"
#include "server/store/fair_queue.h"
#include "server/store/group.h"
#include "server/store/operations.h"
#include "server/store/schema.h"
#include "server/store/sqlite.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>
#include <uv.h>

#define SQLITE_SCHEME "sqlite:"
#define DEFAULT_FILE "store.sqlite"

enum { WARNING_PERIOD_US = 10 * 1000 * 1000 };

typedef struct store {
    service base;
    char path[PATH_MAX]; /* empty for memory */
    bool has_thread;
    uv_thread_t thread;

    /* The thread's own, once it runs. */
    database *db; /* NULL until it has been opened */
    fair_queue waiting;
    uint64_t next_warning_us;

    uv_mutex_t lock; /* of the rest */
    uv_cond_t changed;
    call_queue incoming;
    bool stopping;
} store;

/* Opening. */

const char *store_file(const char *address)
{
    size_t length = strlen(SQLITE_SCHEME);
    bool names_file = address && strncmp(address, SQLITE_SCHEME, length) == 0 && address[length];
    return names_file ? address + length : NULL;
}

static bool find_path(char path[PATH_MAX], const char *address, const char *state_dir,
                      error *problem)
{
    *path = '\0';
    if (!address || !*address)
        return !state_dir || snprintf(path, PATH_MAX, "%s/" DEFAULT_FILE, state_dir) < PATH_MAX ||
               error_fail(problem, "the path of the state directory is too long");
    /* The address is not quoted, since a mistaken one may hold a password. */
    if (!store_file(address) || snprintf(path, PATH_MAX, "%s", store_file(address)) >= PATH_MAX)
        return error_fail(problem, "bad --store: expected " SQLITE_SCHEME "PATH");
    char copy[PATH_MAX];
    const char *folder = dirname(memcpy(copy, path, strlen(path) + 1));
    return access(folder, W_OK | X_OK) == 0 || (state_dir && strcmp(folder, state_dir) == 0) ||
           error_fail(problem, "cannot keep the store in %.150s: %s", folder, strerror(errno));
}

static bool exists(const char *path)
{
    return *path && access(path, F_OK) == 0;
}

/* Sets `*opened` only on success. */
static database_status open_database(database **opened, const char *path, bool migrates,
                                     error *problem)
{
    database *db = sqlite_open(*path ? path : NULL, schema_check);
    if (db && database_ok(db) && (!migrates || schema_migrate(db))) {
        *opened = db;
        return DATABASE_OK;
    }
    database_status status = db ? db->status : DATABASE_FAILED;
    error_set(problem, "cannot use the store %.100s: %s", *path ? path : "in memory",
              db ? db->problem.text : "out of memory");
    database_close(db);
    return status;
}

/* A full disk does not keep the daemon from starting: each call then tries again. */
static bool open_if_exists(database **opened, const char *path, bool migrates, error *problem)
{
    database_status status =
        exists(path) ? open_database(opened, path, migrates, problem) : DATABASE_OK;
    if (status == DATABASE_FULL)
        log_warning("%s", problem->text);
    return status == DATABASE_OK || status == DATABASE_FULL;
}

bool store_check(const char *address, const char *state_dir, error *problem)
{
    char path[PATH_MAX];
    database *db = NULL;
    bool works =
        find_path(path, address, state_dir, problem) && open_if_exists(&db, path, false, problem);
    database_close(db);
    return works;
}

/* The thread. */

/* False once the store is stopping. */
static bool take_incoming(store *self, bool may_wait)
{
    uv_mutex_lock(&self->lock);
    while (may_wait && !self->incoming.first && !self->stopping)
        uv_cond_wait(&self->changed, &self->lock);
    call_queue incoming = self->incoming;
    bool stopping = self->stopping;
    self->incoming = (call_queue){ 0 };
    uv_mutex_unlock(&self->lock);

    for (service_call *call; (call = call_queue_pop(&incoming));)
        if (!fair_queue_push(&self->waiting, call))
            service_call_fail(call, TW_FAILED, "out of memory");
    return !stopping;
}

static service_call *next_call(void *context)
{
    store *self = context;
    take_incoming(self, false);
    return fair_queue_pop(&self->waiting);
}

static void warn(store *self, const error *problem)
{
    if (clock_now_us() < self->next_warning_us)
        return;
    self->next_warning_us = clock_now_us() + WARNING_PERIOD_US;
    log_warning("calls to the store are failing: %s", problem->text);
}

static void serve(store *self, service_call *call)
{
    error problem;
    if (!self->db && open_database(&self->db, self->path, true, &problem) != DATABASE_OK) {
        warn(self, &problem);
        service_call_fail(call, TW_FAILED, "%s", problem.text);
        return;
    }
    group_run(self->db, call, next_call, self);
    if (!database_ok(self->db))
        warn(self, &self->db->problem);
}

static void run(void *context)
{
    store *self = context;
    /* Waking such a thread takes no core from the loop, which has a tick's packets to send. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 });
    service_call *call;
    while (take_incoming(self, !self->waiting.first))
        if ((call = fair_queue_pop(&self->waiting)))
            serve(self, call);
    while ((call = fair_queue_pop(&self->waiting)))
        service_call_fail(call, TW_FAILED, "the daemon stopped before the store got to the call");
}

/* The loop's side. */

/* Without keys or values, which may be private. */
static void summarise(service_call *call, const store_operation *operation)
{
    control_message *request = &call->request;
    const msgpack_object *steps = control_find(&request->root, "steps", MSGPACK_OBJECT_ARRAY);
    bool has_steps = steps && steps->via.array.size;
    char line[sizeof call->summary];
    snprintf(line, sizeof line, "%s%s%s", operation->name, has_steps ? " " : "",
             has_steps ? call_get_text(request, steps->via.array.ptr, "collection") : "");
    text_copy_printable(call->summary, sizeof call->summary, line, strlen(line));
}

static void start(service *base, service_call *call)
{
    store *self = (store *)base;
    const store_operation *operation = operations_find(&call->request);
    if (!operation) {
        service_call_fail(call, TW_FAILED, "the store has no such operation");
        return;
    }
    summarise(call, operation);
    self->has_thread = self->has_thread || uv_thread_create(&self->thread, run, self) == 0;
    if (!self->has_thread) {
        service_call_fail(call, TW_FAILED, "cannot start the store's thread");
        return;
    }
    uv_mutex_lock(&self->lock);
    call_queue_push(&self->incoming, call);
    uv_mutex_unlock(&self->lock);
    uv_cond_signal(&self->changed);
}

static void destroy(service *base)
{
    store *self = (store *)base;
    if (self->has_thread) {
        uv_mutex_lock(&self->lock);
        self->stopping = true;
        uv_mutex_unlock(&self->lock);
        uv_cond_signal(&self->changed);
        uv_thread_join(&self->thread);
    }
    database_close(self->db);
    uv_cond_destroy(&self->changed);
    uv_mutex_destroy(&self->lock);
    free(self);
}

service *store_create(const char *address, const char *state_dir, error *problem)
{
    store *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->base = (service){ STORE_SERVICE, start, .destroy = destroy };
    uv_mutex_init(&self->lock);
    uv_cond_init(&self->changed);
    if (find_path(self->path, address, state_dir, problem) &&
        open_if_exists(&self->db, self->path, true, problem))
        return &self->base;
    destroy(&self->base);
    return NULL;
}
