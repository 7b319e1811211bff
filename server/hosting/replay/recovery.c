#include "server/hosting/replay/recovery.h"

#include "common/cli/clock.h"
#include "server/hosting/replay/recovery_replay.h"
#include "server/hosting/runner/runner_journal.h"
#include "server/session/replay/restart.h"

#include <inttypes.h>

static const journal_folder *folder_of(const recovery *self)
{
    return journal_writer_folder(self->runner->journal.writer);
}

/* Keeping a journal for people to look at. */

static void keep_parts(const recovery *self, const char *reason, const char *event,
                       const journal_bytes *parts, size_t count)
{
    journal_path kept;
    error problem;
    if (journal_folder_keep(folder_of(self), reason, parts, count, &kept, &problem))
        runner_log(self->runner, LOG_ERROR, ": %s; the journal is kept as %s", event, kept.text);
    else
        runner_log(self->runner, LOG_ERROR, ": %s; the journal is not kept: %s", event,
                   problem.text);
}

static void keep(const recovery *self, const char *reason, const char *format, ...) PRINTF_LIKE(3);
static void keep(const recovery *self, const char *reason, const char *format, ...)
{
    char event[1024];
    FORMAT_ARGUMENTS(event, format);
    keep_parts(self, reason, event, &self->file, 1);
}

/* With the step that did not finish, so that a replay of it crashes too. */
static void keep_crash(const recovery *self)
{
    const journal_bytes *step = &self->crash.step;
    size_t size = self->contents.is_cut || !step->size || step->size > JOURNAL_MAX_PAYLOAD
                      ? 0
                      : journal_record_size(step, 1);
    uint8_t *record = size ? malloc(size) : NULL;
    if (record)
        journal_write_record(record, &self->contents.steps.key, JOURNAL_UNFINISHED, step, 1);
    const char *event =
        step->size ? "it crashed the daemon" : "it was stuck, or crashed the daemon";
    keep_parts(self, "crashed", self->crash.is_failure ? "its last tick failed" : event,
               (journal_bytes[]){ { self->file.data, self->contents.size }, { record, size } },
               record ? 2 : 1);
    free(record);
}

/* Finding the journal. */

/* Leaves the newest file that has begun, if there is one. */
static bool read_newest(recovery *self, bool *is_found)
{
    const journal_folder *folder = folder_of(self);
    error *problem = &self->runner->problem;
    for (uint64_t serial = UINT64_MAX; (serial = journal_folder_newest(folder, serial));) {
        self->path = journal_folder_file(folder, serial);
        if (!journal_file_read(folder->directory, &self->path, &self->file, problem))
            return false;
        contents_status status = journal_contents_read(&self->contents, self->file, problem);
        *is_found = status == CONTENTS_VALID;
        if (status == CONTENTS_VALID || status == CONTENTS_NO_MEMORY)
            return *is_found;
        if (status != CONTENTS_NOT_BEGUN)
            keep(self, status == CONTENTS_DAMAGED ? "damaged" : "foreign", "%s is not used: %s",
                 self->path.text, problem->text);
        self->is_behind |= status != CONTENTS_NOT_BEGUN;
        journal_bytes_free(&self->file);
    }
    return true;
}

static bool belongs(const recovery *self, uint64_t save_id, error *problem)
{
    const journal_contents *contents = &self->contents;
    if (strcmp(contents->header.session, self->runner->name) != 0)
        return error_fail(problem, "it is of another session");
    return self->runner->has_lost_save || save_id == contents->saves.written ||
           save_id == contents->saves.next ||
           error_fail(problem, save_id ? "it does not follow the session's save"
                                       : "the save that it follows is gone");
}

static save_status open_checkpoint(recovery *self, error *problem)
{
    const journal_bytes *checkpoint = &self->contents.checkpoint;
    uint32_t size = (uint32_t)checkpoint->size;
    save_bytes copy = { allocate_or_fail((size_t)size + 1, problem), size, size };
    if (!copy.items)
        return SAVE_NO_MEMORY;
    memcpy(copy.items, checkpoint->data, size);
    return save_open(&self->checkpoint, &copy, problem);
}

static void judge_ending(recovery *self)
{
    const journal_contents *contents = &self->contents;
    /* Only a machine that stops loses what the kernel has been given. */
    bool has_restarted = contents->header.boot != self->runner->journal.directory->boot;
    self->is_behind |= contents->ending == JOURNAL_DAMAGED || contents->is_cut ||
                       (has_restarted && !contents->is_closed);
    if (self->has_crashed)
        keep_crash(self);
    if (contents->ending == JOURNAL_DAMAGED)
        keep(self, "damaged", "%s is damaged at byte %zu, and is used up to there", self->path.text,
             contents->size);
}

/* Its save may be far enough back for the game to take another course. */
static bool has_failed_again(const recovery *self)
{
    const journal_header *header = &self->contents.header;
    if (!self->crash.is_failure || !header->follows_failure ||
        header->code != self->runner->game->hash)
        return false;
    runner_log(self->runner, LOG_ERROR,
               " failed again after its recovery, and goes back to its save");
    return true;
}

bool recovery_open(recovery *self, session_runner *runner, const save *saved)
{
    *self = (recovery){ .runner = runner };
    if (!runner->journal.writer)
        return true;
    uint64_t save_id = runner_journal_save_id(saved ? &saved->bytes : NULL);
    journal_writer_confirm_save(runner->journal.writer, save_id);
    self->has_crashed = crash_note_read(folder_of(self), &self->crash, &self->crash_file);
    bool is_found = false;
    if (!read_newest(self, &is_found))
        return false;
    if (!is_found)
        return true;

    error *problem = &runner->problem;
    save_status status =
        belongs(self, save_id, problem) ? open_checkpoint(self, problem) : SAVE_DAMAGED;
    self->is_usable = status == SAVE_VALID;
    if (self->is_usable)
        judge_ending(self);
    else if (status != SAVE_NO_MEMORY)
        keep(self, "foreign", "%s is not used: %s", self->path.text, problem->text);
    return status != SAVE_NO_MEMORY;
}

/* Going on from where the replay has stopped. */

/* A transfer can be finished only if every session is as it was when that was cut off. */
static void select_pending(recovery *self, uint64_t tick)
{
    pending_list *pending = &self->contents.pending;
    uint64_t last_lost = self->is_behind ? UINT64_MAX : tick + self->has_crashed;
    pending_remove(pending, PENDING_GAME_MESSAGE, 0, last_lost);
    pending_remove(pending, PENDING_ARRIVAL, 0, last_lost);
    pending_remove(pending, PENDING_WRITE, tick + 1, UINT64_MAX);
    pending_remove(pending, PENDING_DEPARTURE, tick + 1, UINT64_MAX);
    if (self->is_behind || self->crash.is_failure || !self->runner->journal.at_startup) {
        pending_remove_all(pending, PENDING_ARRIVAL);
        pending_remove_all(pending, PENDING_DEPARTURE);
    }
}

static void hand_over_pending(recovery *self, uint64_t tick)
{
    runner_journal *journal = &self->runner->journal;
    select_pending(self, tick);
    journal->recovered = self->contents.pending;
    self->contents.pending = (pending_list){ 0 };
    for (uint32_t i = 0; i < journal->recovered.count; i++) {
        pending_message *each = &journal->recovered.items[i];
        each->tick = each->tick > tick ? tick + 1 : each->tick;
        journal_writer_add_pending(journal->writer, each);
    }
    journal->is_recovered = true;
}

static void settle_logins(const recovery *self)
{
    session *live = self->runner->session;
    if (self->crash.is_failure) {
        session_forget_logins(live);
    } else if (self->is_behind) {
        session_drop_events(live, NULL);
    } else if (*self->crash.player) {
        runner_log(self->runner, LOG_WARNING,
                   " crashed for the player '%s', whose events under way are dropped",
                   self->crash.player);
        session_drop_events(live, self->crash.player);
    }
}

/* A checkpoint brings back the old settings, and the effects of the old code's `restore`. */
static void apply_changes(const recovery *self)
{
    session_runner *runner = self->runner;
    journal_header now = runner_journal_header(runner), then = self->contents.header;
    error problem;
    runner->journal.follows_failure = self->crash.is_failure;
    if (now.code == then.code && now.settings == then.settings)
        return;
    if (runner_reload(runner, runner->game, &problem))
        runner_log(runner, LOG_INFO, " has moved to the present code and settings");
    else
        runner_log(runner, LOG_ERROR, " keeps the settings that it had: %s", problem.text);
}

static void report(const recovery *self, uint64_t tick, uint64_t took_us)
{
    journal_totals *totals = &self->runner->journal.directory->totals;
    uint64_t replayed = tick - self->checkpoint.tick;
    totals->recoveries++;
    totals->partial_recoveries += self->is_behind;
    runner_log(self->runner, self->is_behind ? LOG_WARNING : LOG_INFO,
               " recovered at tick %" PRIu64 ", after replaying %" PRIu64 " ticks in %.2f s%s",
               tick, replayed, (double)took_us / 1e6,
               self->is_behind ? "; its players may have seen later ones" : "");
}

bool recovery_run(recovery *self)
{
    session_runner *runner = self->runner;
    if (!self->is_usable || has_failed_again(self))
        return false;
    uint64_t start_us = clock_now_us();
    error difference = { 0 };
    if (!recovery_replay(runner, &self->checkpoint, &self->contents, &difference)) {
        keep(self, "foreign", "%s is not used: %s", self->path.text, runner->problem.text);
        return false;
    }
    if (*difference.text)
        keep(self, "differed", "its replay went wrong%s: %s",
             runner->game->hash == self->contents.header.code ? "" : " with the changed code",
             difference.text);
    self->is_behind |= *difference.text != '\0';

    uint64_t tick = tw_world_tick(session_world(runner->session));
    journal_writer_follow(runner->journal.writer, &self->path, self->contents.size);
    settle_logins(self);
    hand_over_pending(self, tick);
    report(self, tick, clock_now_us() - start_us);
    apply_changes(self);
    return true;
}

void recovery_close(recovery *self)
{
    const session_runner *runner = self->runner;
    /* The daemon goes on without this session, so its transfers must not be finished later. */
    if (self->is_usable && !runner->session && !self->contents.is_cut &&
        (runner->set_aside || strcmp(runner->name, DEFAULT_SESSION_NAME) != 0))
        journal_file_cut(folder_of(self)->directory, &self->path, self->contents.size);
    if (self->is_usable)
        save_close(&self->checkpoint);
    journal_contents_free(&self->contents);
    journal_bytes_free(&self->file);
    journal_bytes_free(&self->crash_file);
}
