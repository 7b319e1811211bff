#include "server/hosting/replay/playback.h"

#include "common/cli/clock.h"

#include <inttypes.h>

enum { BOOKMARK_TICKS = 60 };

/* The index. */

static bool index_record(playback *self, const journal_record *record)
{
    const uint8_t *payload = record->payload.data;
    self->expects_start |= record->kind == JOURNAL_HEADER;
    self->is_closed |= record->kind == JOURNAL_CLOSED;
    self->has_crash |= record->kind == JOURNAL_UNFINISHED;
    if (record->kind != JOURNAL_CHECKPOINT &&
        (!record->payload.size || !self->records.count ||
         (record->kind != JOURNAL_STEPS && record->kind != JOURNAL_UNFINISHED)))
        return true;

    if (record->kind == JOURNAL_STEPS)
        self->last_tick = session_last_tick_of(payload, record->payload.size, self->last_tick);
    indexed_record added = { record->kind,
                             record->kind == JOURNAL_CHECKPOINT && self->expects_start,
                             (uint32_t)(payload - self->file.bytes.items),
                             (uint32_t)record->payload.size, self->last_tick };
    self->expects_start &= !added.is_start;
    return array_push(&self->records, added);
}

static bool index_next(playback *self)
{
    journal_record record;
    if (self->is_closed)
        return false;
    self->ending = journal_tail_next(&self->file, &record);
    if (self->ending == JOURNAL_RECORD && !index_record(self, &record)) {
        self->ending = JOURNAL_DAMAGED;
        self->is_closed = true;
    }
    return self->ending == JOURNAL_RECORD;
}

void playback_refresh(playback *self)
{
    while (index_next(self))
        continue;
}

/* Restoring. */

/* On failure the runner keeps the session that it had. */
static bool restore(session_runner *runner, const uint8_t *bytes, uint32_t size,
                    playback_place place, error *problem)
{
    playback *self = runner->playback;
    save_bytes copy = { 0 };
    save checkpoint;
    if (!array_extend(&copy, size ? size : 1))
        return error_fail(problem, "out of memory");
    memcpy(copy.items, bytes, size);
    if (save_open(&checkpoint, &copy, problem) != SAVE_VALID)
        return error_fail(problem, "a checkpoint cannot be read: %s", problem->text);

    session *earlier = runner->session;
    runner->session = NULL;
    runner_restore_exactly(runner, &checkpoint);
    save_close(&checkpoint);
    if (!runner->session) {
        runner->session = earlier;
        *problem = runner->problem;
        return false;
    }
    loader_destroy_session(earlier);
    spectators_detach(&self->spectators);
    self->place = place;
    self->has_failed = self->is_shown = false;
    return true;
}

static bool restore_record(session_runner *runner, uint32_t index, error *problem)
{
    const playback *self = runner->playback;
    indexed_record record = self->records.items[index];
    return restore(runner, self->file.bytes.items + record.offset, record.size,
                   (playback_place){ .record = index + 1 }, problem);
}

static bool read_start(session_runner *runner, const char *path, error *problem)
{
    playback *self = runner->playback;
    if (!journal_tail_open(&self->file, path, problem))
        return false;
    while (!self->records.count)
        if (!index_next(self))
            return error_fail(problem, "it is cut short or damaged before its first tick");
    return restore_record(runner, 0, problem);
}

bool playback_open(session_runner *runner, const char *path, error *problem)
{
    playback *self = runner->playback = allocate_or_fail(sizeof *self, problem);
    if (!self || !read_start(runner, path, problem))
        return error_fail(problem, "cannot replay %.120s: %s", path, problem->text);
    self->first_tick = self->last_tick = self->records.items[0].tick = playback_tick(runner);
    playback_refresh(self);
    return true;
}

void playback_close(session_runner *runner)
{
    playback *self = runner->playback;
    if (!self)
        return;
    journal_tail_close(&self->file);
    array_free(&self->records);
    array_free(&self->bookmark);
    spectators_free(&self->spectators);
    free(self);
    runner->playback = NULL;
}

/* Stepping. */

static void note_difference(playback *self, uint64_t tick, const error *problem)
{
    if (*self->difference.text && self->difference_tick <= tick)
        return;
    self->difference = *problem;
    self->difference_tick = tick;
}

static void fail(playback *self, uint64_t tick, error *problem)
{
    error_set(problem, "tick %" PRIu64 " fails: %s", tick, problem->text);
    note_difference(self, tick, problem);
    self->has_failed = true;
}

static void run_step(session_runner *runner, indexed_record record)
{
    playback *self = runner->playback;
    uint64_t next_tick = playback_tick(runner) + 1;
    error problem;
    replay_status status = session_replay(runner->session, self->file.bytes.items + record.offset,
                                          record.size, &self->place.cursor, &problem);
    message_batch_clear(&runner->calls);
    self->is_shown = false;
    if (self->place.cursor == record.size)
        self->place = (playback_place){ .record = self->place.record + 1 };
    if (status == REPLAY_DIFFERS)
        note_difference(self, playback_tick(runner), &problem);
    else if (status == REPLAY_FAILED)
        fail(self, next_tick, &problem);
}

bool playback_step(session_runner *runner, bool runs_crash)
{
    playback *self = runner->playback;
    uint64_t tick = playback_tick(runner);
    while (!self->has_failed && self->place.record < self->records.count &&
           playback_tick(runner) == tick) {
        indexed_record record = self->records.items[self->place.record];
        error problem;
        if (record.kind == JOURNAL_UNFINISHED && !runs_crash)
            return false;
        if (record.kind != JOURNAL_CHECKPOINT)
            run_step(runner, record);
        else if (!record.is_start)
            self->place.record++;
        else if (!restore_record(runner, self->place.record, &problem))
            fail(self, tick + 1, &problem);
    }
    return !self->has_failed && playback_tick(runner) != tick;
}

/* Seeking. */

static void set_bookmark(session_runner *runner)
{
    playback *self = runner->playback;
    if (runner_capture_checkpoint(runner, &self->bookmark, NULL, &(error){ 0 }))
        save_finish(&self->bookmark);
    else
        array_free(&self->bookmark);
    self->bookmark_place = self->place;
    self->bookmark_tick = playback_tick(runner);
}

/* Restores the latest checkpoint up to the goal, unless the session is nearer as it is. */
static bool restore_nearest(session_runner *runner, uint64_t goal, error *problem)
{
    playback *self = runner->playback;
    uint32_t index = self->records.count - 1;
    while (index && (self->records.items[index].kind != JOURNAL_CHECKPOINT ||
                     self->records.items[index].tick > goal))
        index--;
    uint64_t nearest = self->records.items[index].tick, tick = playback_tick(runner);
    bool uses_bookmark =
        self->bookmark.count && self->bookmark_tick > nearest && self->bookmark_tick <= goal;
    if (!self->has_failed && tick <= goal &&
        tick >= (uses_bookmark ? self->bookmark_tick : nearest))
        return true;
    return uses_bookmark ? restore(runner, self->bookmark.items, self->bookmark.count,
                                   self->bookmark_place, problem)
                         : restore_record(runner, index, problem);
}

bool playback_seek(session_runner *runner, uint64_t tick, uint64_t budget_us)
{
    playback *self = runner->playback;
    uint64_t goal = tick < self->first_tick  ? self->first_tick
                    : tick > self->last_tick ? self->last_tick
                                             : tick;
    error problem;
    runner->mutes_game = true;
    bool goes_on = restore_nearest(runner, goal, &problem);
    if (!goes_on)
        fail(self, goal, &problem);
    for (uint64_t start_us = clock_now_us(); goes_on && playback_tick(runner) < goal;) {
        goes_on = playback_step(runner, false);
        if (goes_on && playback_tick(runner) + BOOKMARK_TICKS == goal)
            set_bookmark(runner);
        if (clock_now_us() - start_us > budget_us)
            break;
    }
    runner->mutes_game = false;
    return !goes_on || playback_tick(runner) >= goal;
}
