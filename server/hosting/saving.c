/* A save takes three steps: memory is made ready, the world is captured into it, and it is sealed
 * and written. Only the second needs the session. The others run on libuv's pool. */
#include "common/base/random.h"
#include "common/cli/clock.h"
#include "server/hosting/table.h"

#include <inttypes.h>

/* The first comes at a random time, so that sessions that started together save apart. */
void saving_schedule(session_host *item, uint64_t now_us)
{
    uint64_t random = now_us;
    item->saving.next_autosave_us =
        now_us + microseconds(item->config->autosave_s * random_between(&random, 0.5, 1));
}

static void use_disk(uv_work_t *work)
{
    session_host *item = work->data;
    room_saving *self = &item->saving;
    if (self->stage == SAVING_PREPARES) {
        save_prepare(&self->bytes, self->size_guess);
        return;
    }
    if (self->stage == SAVING_ERASES) {
        self->failed = !save_directory_erase(item->saves, item->name, &self->problem);
    } else if (!self->failed) {
        save_finish(&self->bytes);
        self->failed = !save_directory_write(item->saves, item->name, &self->bytes, self->dormant,
                                             &self->problem);
    }
    array_free(&self->bytes);
}

static void report_write(session_host *item)
{
    room_saving *self = &item->saving;
    manager_totals *totals = &item->table->totals;
    if (self->failed) {
        totals->failed_saves++;
        room_log(item, LOG_ERROR, " was not saved: %s", self->problem.text);
    } else {
        totals->saves++;
        item->report.saved = true;
        item->report.saved_tick = self->tick;
        bool is_routine = item->fate == ROOM_LIVES && !self->served.first;
        room_log(item, is_routine ? LOG_DEBUG : LOG_INFO, " saved at tick %" PRIu64, self->tick);
    }
    errands_finish(&self->served, self->failed ? self->problem.text : NULL);
}

static void after_disk(uv_work_t *work, int status)
{
    (void)status;
    session_host *item = work->data;
    room_saving *self = &item->saving;
    if (self->stage == SAVING_WRITES)
        report_write(item);
    else if (self->stage == SAVING_ERASES && self->failed)
        room_log(item, LOG_ERROR, " has ended, but its saves remain: %s", self->problem.text);
    self->stage = self->stage == SAVING_PREPARES ? SAVING_AWAITS_CAPTURE : SAVING_IDLE;
    course_advance(item);
}

static void start(session_host *item, saving_stage stage)
{
    item->saving.stage = stage;
    item->saving.work.data = item;
    uv_queue_work(item->table->loop, &item->saving.work, use_disk, after_disk);
}

static bool is_wanted(const session_host *item)
{
    const room_saving *self = &item->saving;
    if (item->fate != ROOM_LIVES)
        return !self->settled;
    return self->wanted || self->waiting.first ||
           (item->config->autosave_s > 0 && clock_now_us() >= self->next_autosave_us);
}

bool saving_advance(session_host *item)
{
    room_saving *self = &item->saving;
    if (item->fate >= ROOM_FAILS && self->stage == SAVING_AWAITS_CAPTURE)
        self->stage = SAVING_IDLE;
    if (!item->saves || self->stage != SAVING_IDLE || !is_wanted(item))
        return self->stage == SAVING_AWAITS_CAPTURE;

    if (item->fate < ROOM_FAILS) {
        self->size_guess = save_size_guess(session_world(item->session));
        start(item, SAVING_PREPARES);
        return false;
    }
    self->settled = true;
    if (item->fate == ROOM_ENDS)
        start(item, SAVING_ERASES);
    return false;
}

void saving_take_capture(session_host *item)
{
    room_saving *self = &item->saving;
    self->wanted = false;
    self->served = self->waiting;
    self->waiting = (errand_queue){ 0 };
    self->settled = item->fate == ROOM_SLEEPS || item->fate == ROOM_STOPS;
    self->dormant = item->fate == ROOM_SLEEPS;
    if (self->next_autosave_us <= clock_now_us())
        self->next_autosave_us = clock_now_us() + microseconds(item->config->autosave_s);
    start(item, SAVING_WRITES);
}

bool saving_is_over(const session_host *item)
{
    return !item->saves || (item->saving.settled && item->saving.stage == SAVING_IDLE);
}

void host_save(session_host *self, host_request *request)
{
    if (!self->saves) {
        request->done(request->context, "the daemon has no --state-dir to save in");
        return;
    }
    errands_push(&self->saving.waiting, request);
    course_advance(self);
}
