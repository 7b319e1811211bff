#include "server/hosting/host/job.h"

#include "common/cli/clock.h"
#include "server/hosting/replay/recorder.h"
#include "server/hosting/replay/recovery.h"
#include "server/hosting/replay/replay_session.h"
#include "server/hosting/runner/runner_journal.h"

#include <assert.h>

static void on_save_set_aside(void *context, const char *line)
{
    session_runner *self = context;
    self->has_lost_save = true;
    runner_log(self, LOG_ERROR, ": %s", line);
}

/* From its journal, or else its save, which is optional. */
static void create_from(session_runner *self, const save *world)
{
    self->restored = world;
    self->restored_tick = world ? world->tick : 0;
    recovery journal;
    if (recovery_open(&journal, self, world)) {
        self->set_aside = !quarantine_admit(&self->quarantine, self->config, self->game,
                                            world ? &world->bytes : NULL, &self->problem);
        bool is_settled = self->set_aside || recovery_run(&journal);
        if (!is_settled && world)
            runner_restore(self, world);
        else if (!is_settled)
            runner_create_new(self);
    }
    recovery_close(&journal);
    self->journal.wants_file = true;
}

static bool create_or_restore(session_runner *self)
{
    save world;
    save_directory_result result = SAVE_DIRECTORY_NOTHING;
    if (self->stored_saves)
        result = stored_saves_load(self->stored_saves, self->name, self->run, &world,
                                   &self->acquired, &self->problem);
    else if (self->saves)
        result = save_directory_load(self->saves, self->name, &world,
                                     (save_listener){ on_save_set_aside, self }, &self->problem);
    if (result == SAVE_DIRECTORY_FAILED)
        return false;
    self->quarantine.lost_daemons = self->acquired.lost_daemons;
    create_from(self, result == SAVE_DIRECTORY_FOUND ? &world : NULL);
    if (result == SAVE_DIRECTORY_FOUND)
        save_close(&world);
    return self->session;
}

static void write_steps(session_runner *self, const runner_job *job)
{
    if (job->kind == JOB_TICK && !job->complete) {
        recorder_after_failure(self);
        runner_journal_after_failure(self);
    } else {
        recorder_after_job(self, job->kind == JOB_CREATE);
        runner_journal_after_job(self);
    }
}

void runner_run(session_runner *self, runner_job *job)
{
    assert(!self->job_started_ns);
    uint64_t start_ns = clock_now_ns();
    self->job_started_ns = start_ns;
    crash_set_activity(&self->activity);
    switch (job->kind) {
    case JOB_CREATE:
        job->complete =
            self->config->replay.file ? replay_session_create(self) : create_or_restore(self);
        break;
    case JOB_TICK:
        message_batch_clear(&self->outbox);
        job->complete = self->playback ? replay_session_tick(self, start_ns / 1000)
                                       : session_tick(self->session, start_ns / 1000, &self->inbox,
                                                      &self->outbox, &self->problem);
        break;
    case JOB_CAPTURE:
        job->capture->failed = !runner_journal_capture(
            self, &job->capture->bytes, &job->capture->journal, &job->capture->problem);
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
        recorder_free(self);
        playback_close(self);
        break;
    }
    if (self->config->replay.file)
        message_batch_clear(&self->calls); /* such as those of the game's `stop` */
    else if (self->session)
        write_steps(self, job);
    if (job->kind == JOB_DESTROY || start_ns / 1000 > self->quarantine.probation_end_us)
        quarantine_end_probation(&self->quarantine);
    crash_set_activity(NULL);
    job->duration_ns = clock_now_ns() - start_ns;
    assert(self->job_started_ns >= start_ns);
    self->job_started_ns = 0;
}
