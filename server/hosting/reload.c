/* A reload has three stages, and sessions tick on through all of them. Each session's world is
 * captured. A child process loads the new code and tries it on the captures. If that passes, the
 * daemon loads the same bytes, and each session moves to them with its world and its clients.
 *
 * A session that is stuck is left out, and stays on the old code. */
#include "server/hosting/host/host_table.h"
#include "server/hosting/runner/dry_run.h"

/* A step of the dry run may take this many times the slowest start of a session, beyond its
 * timeout. */
enum { SLOW_START_FACTOR = 4 };

typedef struct reload_job {
    host_request request;
    session_host *host;
    loaded_game *code; /* to move to, or NULL to capture */
    world_copy copy;
    bool succeeded, abandoned;
    error problem;
} reload_job;

static void fail(reload_state *self, const char *name, const char *cause)
{
    if (self->failed)
        return;
    self->failed = true;
    if (name)
        error_set(&self->problem, "session %s: %s", name, cause);
    else
        error_set(&self->problem, "%s", cause);
}

/* A round gives every session a job. */

static void end_round(session_manager *manager);

static void count_job(session_manager *manager)
{
    if (!--manager->reload.jobs_left)
        end_round(manager);
}

static bool run_job(void *context, session_runner *runner)
{
    reload_job *job = context;
    job->succeeded = job->code ? runner_reload(runner, job->code, &job->problem)
                               : runner_capture(runner, &job->copy.bytes, &job->problem);
    return true;
}

static void on_job_stuck(void *context)
{
    reload_job *job = context;
    job->abandoned = true;
    if (job->code)
        fail(&job->host->manager->reload, job->host->report.name, "it is stuck in the new code");
    count_job(job->host->manager);
}

static void record_result(reload_job *job, const char *failure)
{
    session_host *host = job->host;
    reload_state *reload = &host->manager->reload;
    if (job->succeeded && !job->code) {
        /* The new code may yet fail where the dry run does not reach, as in `join`. */
        host->saving.wanted |= host->manager->config->autosave_s > 0;
        if (array_push(&reload->worlds, job->copy))
            job->copy = (world_copy){ 0 };
        else
            fail(reload, NULL, "out of memory");
    } else if (!job->succeeded && host->state == HOST_RUNNING) {
        if (!host->report.stuck)
            fail(reload, host->report.name, failure ? failure : job->problem.text);
        if (job->code)
            host_log(host, LOG_ERROR, "%s stays on the old code",
                     host->report.stuck ? " is stuck, and" : "");
    }
}

static void on_job_done(void *context, const char *failure)
{
    reload_job *job = context;
    session_manager *manager = job->host->manager;
    bool is_counted = job->abandoned;
    if (job->succeeded && job->code) {
        loader_release(job->host->code);
        job->host->code = loader_retain(job->code);
    }
    if (!is_counted)
        record_result(job, failure);
    loader_release(job->code);
    array_free(&job->copy.bytes);
    free(job);
    if (!is_counted)
        count_job(manager);
}

static void start_round(session_manager *manager)
{
    reload_state *self = &manager->reload;
    self->jobs_left = 1; /* so that the round cannot end before all its jobs have started */
    for (uint32_t i = manager->hosts.count; i-- > 0;) {
        reload_job *job = malloc(sizeof *job);
        if (!job) {
            fail(self, NULL, "out of memory");
            break;
        }
        *job = (reload_job){ { run_job, on_job_done, job, .stuck = on_job_stuck },
                             manager->hosts.items[i],
                             .code = self->code ? loader_retain(self->code) : NULL };
        memcpy(job->copy.session, job->host->report.name, sizeof job->copy.session);
        self->jobs_left++;
        host_run_job(job->host, &job->request);
    }
    count_job(manager);
}

/* The dry run, on libuv's pool. */

static void try_worlds(reload_state *self, dry_run *trial)
{
    error problem;
    for (uint32_t i = 0; !self->failed && i < self->worlds.count; i++) {
        world_copy *copy = &self->worlds.items[i];
        save_finish(&copy->bytes);
        if (!dry_run_world(trial, copy->session, &copy->bytes, 0, &problem))
            fail(self, copy->session, problem.text);
        array_free(&copy->bytes);
    }
    if (!self->failed && !dry_run_world(trial, DEFAULT_SESSION_NAME, NULL, 0, &problem)) {
        error_set(&problem, "cannot start the game: %s", problem.text);
        fail(self, NULL, problem.text);
    }
}

static void write_edit(reload_state *self)
{
    error problem;
    const game_file *fresh = game_files_read(&self->code->files, self->edited->path, SIZE_MAX);
    if (game_file_replace(self->edited, fresh, &problem))
        return;
    fail(self, NULL, problem.text);
    loader_release(self->code);
    self->code = NULL;
}

static void try_and_load(uv_work_t *work)
{
    session_manager *manager = work->data;
    reload_state *self = &manager->reload;
    dry_run trial = { manager->config, self->timeout_s, .cancelled = &manager->closing };
    error problem;
    if (dry_run_load(&trial, &self->files, &problem))
        try_worlds(self, &trial);
    else
        fail(self, NULL, problem.text);
    if (!self->failed && !dry_run_unload(&trial, &problem))
        fail(self, NULL, problem.text);
    dry_run_end(&trial);

    self->files.complete = true;
    if (!self->failed &&
        !(self->code = loader_open_shared(manager->config->game, &self->files, &problem)))
        fail(self, NULL, problem.text);
    if (!self->failed && self->edited)
        write_edit(self);
}

/* The stages. */

static void finish(session_manager *manager)
{
    reload_state *self = &manager->reload;
    if (self->failed)
        error_set(&self->problem, "%s: %s",
                  self->code ? "not every session was reloaded"
                             : "the reload failed, and the old code runs on",
                  self->problem.text);
    log_write(self->failed ? LOG_ERROR : LOG_INFO, "%s",
              self->failed ? self->problem.text : "reloaded the game");
    ++*(self->failed ? &manager->totals.failed_reloads : &manager->totals.reloads);
    host_table_report_files(manager, self->code ? &self->code->files : &self->files);

    loader_release(self->code);
    game_files_free(&self->files);
    for (uint32_t i = 0; i < self->worlds.count; i++)
        array_free(&self->worlds.items[i].bytes);
    array_free(&self->worlds);
    requests_finish(&self->served, self->failed ? self->problem.text : NULL);
    self->under_way = false;
    if (self->wanted)
        manager_reload(manager, NULL);
    host_table_finish_if_closed(manager);
}

static void after_dry_run(uv_work_t *work, int status)
{
    (void)status;
    session_manager *manager = work->data;
    if (manager->reload.failed) {
        finish(manager);
        return;
    }
    loader_release(manager->code);
    manager->code = loader_retain(manager->reload.code);
    start_round(manager);
}

static void end_round(session_manager *manager)
{
    reload_state *self = &manager->reload;
    if (self->failed || self->code)
        finish(manager);
    else
        uv_queue_work(manager->loop, &self->work, try_and_load, after_dry_run);
}

static void prepare(session_manager *manager)
{
    reload_state *self = &manager->reload;
    *self = (reload_state){ .under_way = true,
                            .served = self->waiting,
                            .work.data = manager,
                            .timeout_s = manager->config->dry_run_timeout_s +
                                         SLOW_START_FACTOR * manager->slowest_start_s };
}

/* Queues the request, which is optional. If there can be no reload, all that wait fail. */
static bool accept_request(session_manager *manager, host_request *request)
{
    if (request)
        requests_push(&manager->reload.waiting, request);
    if (manager->net && !manager->config->replay.file)
        return true;
    const char *refusal = manager->net ? "a replay keeps its code; start it again for other code"
                                       : "the server is shutting down";
    log_warning("there is no reload: %s", refusal);
    requests_finish(&manager->reload.waiting, refusal);
    return false;
}

void manager_reload(session_manager *self, host_request *request)
{
    self->reload.wanted = accept_request(self, request);
    if (self->reload.wanted && !self->reload.under_way) {
        prepare(self);
        start_round(self);
    }
}

const loaded_game *manager_code(const session_manager *self)
{
    return self->code;
}

bool manager_reload_edited(session_manager *self, const game_file *file, const char *text,
                           host_request *request)
{
    reload_state *reload = &self->reload;
    if (reload->under_way)
        return false;
    if (!accept_request(self, request))
        return true;
    prepare(self);
    reload->edited = file;
    if (!game_files_copy_edited(&reload->files, &self->code->files, file, text))
        fail(reload, NULL, "out of memory");
    start_round(self);
    return true;
}
