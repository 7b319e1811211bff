/* A reload has two rounds. In the dry run, each session restores a copy of its world into the new
 * code and throws the copy away. If all succeed, each does it again, and moves its clients over. */
#include "server/hosting/table.h"

typedef struct reload_job {
    host_request request;
    session_host *host;
    const loaded_game *game;
    bool dry_run, succeeded;
    error problem;
} reload_job;

static bool run_job(void *context, session_runner *runner)
{
    reload_job *job = context;
    job->succeeded = runner_reload(runner, job->game, job->dry_run, &job->problem);
    return true;
}

static void count_job_done(session_manager *manager);

static void on_job_done(void *context, const char *failure)
{
    reload_job *job = context;
    session_host *host = job->host;
    reload_state *reload = &host->manager->reload;
    if (job->succeeded && !job->dry_run) {
        loader_release(host->code);
        host->code = loader_retain(reload->code);
    } else if (!job->succeeded && host->state == HOST_RUNNING) {
        reload->failed = true;
        error_set(&reload->problem, "session %s: %s", host->report.name,
                  failure ? failure : job->problem.text);
        if (!job->dry_run)
            host_log(host, LOG_ERROR, " stays on the old code");
    }
    free(job);
    count_job_done(host->manager);
}

static void start_round(session_manager *manager)
{
    reload_state *self = &manager->reload;
    self->jobs_left = 1; /* so that the round cannot end before all its jobs have started */
    for (uint32_t i = manager->listed.count; i-- > 0;) {
        reload_job *job = malloc(sizeof *job);
        if (!job) {
            self->failed = true;
            error_set(&self->problem, "out of memory");
            break;
        }
        *job = (reload_job){ { run_job, on_job_done, job, NULL },
                             manager->listed.items[i],
                             self->code,
                             .dry_run = !self->dry_run_passed };
        self->jobs_left++;
        host_run_job(job->host, &job->request);
    }
    count_job_done(manager);
}

static void finish(session_manager *manager)
{
    reload_state *self = &manager->reload;
    if (self->failed)
        error_set(&self->problem, "%s: %s",
                  self->dry_run_passed ? "not every session was reloaded"
                                       : "the reload failed, and the old code runs on",
                  self->problem.text);
    log_write(self->failed ? LOG_ERROR : LOG_INFO, "%s",
              self->failed ? self->problem.text : "reloaded the game");
    ++*(self->failed ? &manager->totals.failed_reloads : &manager->totals.reloads);
    loader_release(self->code);
    requests_finish(&self->served, self->failed ? self->problem.text : NULL);
    self->under_way = false;
    if (self->wanted)
        manager_reload(manager, NULL);
    table_finish_if_closed(manager);
}

static void count_job_done(session_manager *manager)
{
    reload_state *self = &manager->reload;
    if (--self->jobs_left)
        return;
    if (self->failed || self->dry_run_passed) {
        finish(manager);
        return;
    }
    self->dry_run_passed = true;
    loader_release(manager->code);
    manager->code = loader_retain(self->code);
    start_round(manager);
}

static void load(uv_work_t *work)
{
    session_manager *manager = work->data;
    manager->reload.code = runner_try_game(manager->config, &manager->reload.problem);
}

static void after_load(uv_work_t *work, int status)
{
    (void)status;
    session_manager *manager = work->data;
    manager->reload.failed = !manager->reload.code;
    (manager->reload.failed ? finish : start_round)(manager);
}

void manager_reload(session_manager *self, host_request *request)
{
    reload_state *reload = &self->reload;
    if (request)
        requests_push(&reload->waiting, request);
    reload->wanted = true;
    if (!self->net) {
        requests_finish(&reload->waiting, "the server is shutting down");
    } else if (!reload->under_way) {
        *reload = (reload_state){ .under_way = true, .served = reload->waiting, .work.data = self };
        uv_queue_work(self->loop, &reload->work, load, after_load);
    }
}
