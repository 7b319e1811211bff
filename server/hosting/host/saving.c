#include "server/hosting/host/saving.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "server/hosting/runner/runner_journal.h"

#include <inttypes.h>

/* The first comes at a random time, so that sessions that started together do not save together. */
void saving_begin_autosaves(session_host *host)
{
    const session_runner *runner = host_runner(host);
    uint64_t now_us = clock_now_us(), random = now_us;
    host->saving.next_autosave_us =
        now_us + microseconds(runner->config->autosave_s * random_between(&random, 0.5, 1));
    host->report.saved_tick = runner->restored_tick;
    host->report.saved = runner->restored_tick > 0;
    host->provisional =
        !runner->restored &&
        (host->origin == ORIGIN_JOIN || (host->origin == ORIGIN_GAME && !host->report.stats.kept));
    /* Save at once what an operator has set up, so that a crash does not forget it. */
    host->saving.wanted |= !host->report.saved && (runner->kept || runner->settings.count);
}

static bool write_save(const session_runner *runner, const save_bytes *bytes, bool dormant,
                       error *problem)
{
    return runner->stored_saves
               ? stored_saves_write(runner->stored_saves, runner->name, bytes, dormant, problem)
               : save_directory_write(runner->saves, runner->name, bytes, dormant, problem);
}

static bool erase_saves(const session_runner *runner, error *problem)
{
    return (!runner->stored_saves ||
            stored_saves_erase(runner->stored_saves, runner->name, problem)) &&
           (!runner->saves || save_directory_erase(runner->saves, runner->name, problem));
}

static void run_step(uv_work_t *work)
{
    session_host *host = work->data;
    session_runner *runner = &host->runner;
    host_saving *self = &host->saving;
    captured_world *world = &self->world;
    if (self->stage == SAVING_PREPARES) {
        save_prepare(&world->bytes, self->size_estimate);
        return;
    }
    if (self->stage == SAVING_ERASES) {
        runner_journal_before_save(runner, NULL);
        world->failed = !erase_saves(runner, &world->problem);
    } else if (!world->failed) {
        save_finish(&world->bytes);
        runner_journal_before_save(runner, &world->bytes);
        world->failed = !write_save(runner, &world->bytes, self->dormant, &world->problem);
        if (!world->failed)
            runner_journal_after_save(runner, &world->bytes, world->tick, &world->journal);
    }
    array_free(&world->bytes);
}

static void start_step(session_host *host, saving_stage stage, uv_after_work_cb after)
{
    host->saving.stage = stage;
    host->saving.work.data = host;
    uv_queue_work(host->manager->loop, &host->saving.work, run_step, after);
}

static void report_write(session_host *host)
{
    const captured_world *world = &host->saving.world;
    manager_totals *totals = &host->manager->totals;
    if (world->failed) {
        totals->failed_saves++;
        host_log(host, LOG_ERROR, " was not saved: %s", world->problem.text);
    } else {
        totals->saves++;
        host->report.saved = true;
        host->report.saved_tick = world->tick;
        bool is_routine = host->state == HOST_RUNNING && !host->saving.served.first;
        host_log(host, is_routine ? LOG_DEBUG : LOG_INFO, " saved at tick %" PRIu64, world->tick);
    }
    requests_finish(&host->saving.served, world->failed ? world->problem.text : NULL);
}

void saving_end_step(session_host *host)
{
    host_saving *self = &host->saving;
    if (self->stage == SAVING_WRITES)
        report_write(host);
    else if (self->stage == SAVING_ERASES && self->world.failed)
        host_log(host, LOG_ERROR, " has ended, but its saves remain: %s", self->world.problem.text);
    self->stage = self->stage == SAVING_PREPARES ? SAVING_AWAITS_CAPTURE : SAVING_IDLE;
}

static bool is_wanted(const session_host *host)
{
    const host_saving *self = &host->saving;
    if (host->state == HOST_RUNNING && runner_journal_is_long(&host->runner))
        return true;
    if (host->provisional)
        return false;
    if (host->state != HOST_RUNNING)
        return !self->final_started;
    return self->wanted || self->waiting.first ||
           (host->manager->config->autosave_s > 0 && clock_now_us() >= self->next_autosave_us);
}

bool saving_advance(session_host *host, uv_after_work_cb after)
{
    host_saving *self = &host->saving;
    if (host->state >= HOST_FAILING && self->stage == SAVING_AWAITS_CAPTURE)
        self->stage = SAVING_IDLE;
    if (!manager_keeps_saves(host->manager) || self->stage != SAVING_IDLE || !is_wanted(host))
        return self->stage == SAVING_AWAITS_CAPTURE;

    if (host->state < HOST_FAILING) {
        self->size_estimate = save_size_estimate(session_world(host_runner(host)->session));
        start_step(host, SAVING_PREPARES, after);
        return false;
    }
    self->final_started = true;
    if (host->state == HOST_ENDING)
        start_step(host, SAVING_ERASES, after);
    return false;
}

static void on_store_caught_up(void *context, const character_result *result)
{
    session_host *host = context;
    captured_world *world = &host->saving.world;
    if (result->failure && !world->failed)
        error_set(&world->problem, "a character that has left it is not in the store yet: %s",
                  result->failure);
    world->failed |= result->failure != NULL;
    start_step(host, SAVING_WRITES, host->saving.after_write);
}

/* After a crash, a character that is in neither the save nor its row would be lost. */
static void write_after_characters(session_host *host)
{
    character_queue *queue = host->manager->characters;
    character_request barrier = { host->report.name, .done = on_store_caught_up, .context = host };
    host->saving.stage = SAVING_AWAITS_STORE;
    if (!character_queue_is_behind(queue, host->report.name))
        on_store_caught_up(host, &(character_result){ 0 });
    else if (!character_queue_submit(queue, &barrier))
        on_store_caught_up(host, &(character_result){ .failure = "out of memory" });
}

void saving_write_capture(session_host *host, uv_after_work_cb after)
{
    host_saving *self = &host->saving;
    host->provisional = self->wanted = false;
    self->served = self->waiting;
    self->waiting = (request_queue){ 0 };
    self->final_started = host->state == HOST_SUSPENDING || host->state == HOST_STOPPING;
    self->dormant = host->state == HOST_SUSPENDING;
    if (self->next_autosave_us <= clock_now_us())
        self->next_autosave_us = clock_now_us() + microseconds(host->manager->config->autosave_s);
    self->after_write = after;
    write_after_characters(host);
}

bool saving_is_final(const session_host *host)
{
    return !manager_keeps_saves(host->manager) || host->provisional ||
           (host->saving.final_started && host->saving.stage == SAVING_IDLE);
}
