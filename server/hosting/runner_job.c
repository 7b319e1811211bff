#include "server/hosting/runner_job.h"

#include "common/cli/clock.h"

#include <assert.h>

static void log_save_error(void *context, const char *line)
{
    runner_log(context, LOG_ERROR, ": %s", line);
}

static bool create_or_restore(session_runner *self)
{
    save world;
    save_directory_result result = SAVE_DIRECTORY_NOTHING;
    if (self->stored_saves)
        result = stored_saves_load(self->stored_saves, self->name, self->run, &world, &self->claim,
                                   &self->problem);
    else if (self->saves)
        result = save_directory_load(self->saves, self->name, &world,
                                     (save_listener){ log_save_error, self }, &self->problem);
    if (result == SAVE_DIRECTORY_FAILED)
        return false;

    bool is_saved = result == SAVE_DIRECTORY_FOUND;
    self->quarantine.lost_daemons = self->claim.lost_daemons;
    self->set_aside = !quarantine_admit(&self->quarantine, self->config, self->game,
                                        is_saved ? &world.bytes : NULL, &self->problem);
    if (!self->set_aside && is_saved)
        runner_restore(self, &world);
    else if (!self->set_aside)
        runner_create_new(self);
    if (is_saved)
        save_close(&world);
    return self->session;
}

void runner_run(session_runner *self, runner_job *job)
{
    assert(!self->job_started_ns);
    uint64_t start_ns = clock_now_ns();
    self->job_started_ns = start_ns;
    crash_set_activity(&self->activity);
    switch (job->kind) {
    case JOB_CREATE:
        job->complete = create_or_restore(self);
        break;
    case JOB_TICK:
        message_batch_clear(&self->outbox);
        job->complete = session_tick(self->session, start_ns / 1000, &self->inbox, &self->outbox,
                                     &self->problem);
        break;
    case JOB_CAPTURE:
        job->capture->failed = !runner_capture(self, &job->capture->bytes, &job->capture->problem);
        job->capture->tick = tw_world_tick(session_world(self->session));
        break;
    case JOB_WORLD:
        location_enter(&self->activity.location,
                       &(location_scope){ .world = session_world(self->session) });
        job->complete = job->request->run(job->request->context, self);
        location_leave(&self->activity.location);
        break;
    case JOB_DESTROY:
        loader_destroy_session(self->session);
        self->session = NULL;
        break;
    }
    if (job->kind == JOB_DESTROY || start_ns / 1000 > self->quarantine.probation_end_us)
        quarantine_end_probation(&self->quarantine);
    crash_set_activity(NULL);
    job->duration_ns = clock_now_ns() - start_ns;
    assert(self->job_started_ns == start_ns);
    self->job_started_ns = 0;
}
