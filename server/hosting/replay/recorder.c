#include "server/hosting/replay/recorder.h"

#include "server/hosting/runner/runner_journal.h"
#include "server/journal/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    KEY_FRAME_SECONDS = 60,
    DISK_RESERVE = 256 << 20, /* so that saves and journals still have room */
    MAX_FILES_PER_SECOND = 9,
};

struct recorder {
    journal_file file; /* open while it records */
    const loaded_game *code;
    uint64_t first_tick, last_tick;
    uint64_t checkpoint_tick;
    size_t checkpoint_end, checkpoint_size; /* of the latest, in the file */
    error ending;
};

static bool is_running(const session_runner *runner)
{
    return runner->recorder && runner->recorder->file.window;
}

static bool append(session_runner *runner, journal_kind kind, journal_bytes payload, error *problem)
{
    journal_file *file = &runner->recorder->file;
    uint32_t limit_mib = runner->config->max_recording_mib;
    size_t size = journal_record_size(&payload, 1) + journal_record_size(NULL, 0);
    if (file->size + size > (uint64_t)limit_mib << 20)
        return error_fail(problem, "it has reached --max-recording, which is %u MiB", limit_mib);
    return journal_file_append(file, kind, &payload, 1, problem);
}

static bool append_checkpoint(session_runner *runner, error *problem)
{
    recorder *self = runner->recorder;
    save_bytes bytes = { 0 };
    bool is_written = runner_capture_checkpoint(runner, &bytes, NULL, problem);
    if (is_written) {
        save_finish(&bytes);
        is_written = append(runner, JOURNAL_CHECKPOINT, (journal_bytes){ bytes.items, bytes.count },
                            problem);
    }
    self->checkpoint_tick = self->last_tick;
    self->checkpoint_end = self->file.size;
    self->checkpoint_size = bytes.count;
    array_free(&bytes);
    return is_written;
}

/* A header says that a replay must restore the checkpoint after it, as it must after a reload. */
static bool append_start(session_runner *runner, error *problem)
{
    journal_header header = { .code = runner->game->hash };
    memcpy(header.session, runner->name, sizeof header.session);
    control_writer writer = { 0 };
    journal_header_write(&header, &writer);
    runner->recorder->code = runner->game;
    bool is_written = (!writer.out_of_memory || error_fail(problem, "out of memory")) &&
                      session_record_start(runner->session, &runner->journal.record, problem) &&
                      append(runner, JOURNAL_HEADER,
                             (journal_bytes){ writer.bytes.items, writer.bytes.count }, problem) &&
                      append_checkpoint(runner, problem);
    control_writer_free(&writer);
    return is_written;
}

static journal_path free_name(int directory, const char *session_name)
{
    struct tm now;
    char stamp[16];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){ time(NULL) }, &now));
    journal_path path;
    snprintf(path.text, sizeof path.text, "%s-%s.recording", session_name, stamp);
    for (int serial = 2;
         serial <= MAX_FILES_PER_SECOND && faccessat(directory, path.text, F_OK, 0) == 0; serial++)
        snprintf(path.text, sizeof path.text, "%s-%s_%d.recording", session_name, stamp, serial);
    return path;
}

static bool create_file(session_runner *runner, journal_file *file, error *problem)
{
    const char *folder = runner->config->record_dir;
    if (!folder)
        return error_fail(problem, "the daemon has no --record-dir or --state-dir to record in");
    int directory = mkdir(folder, 0700) == 0 || errno == EEXIST
                        ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                        : -1;
    if (directory < 0)
        return error_fail(problem, "cannot open %s: %s", folder, strerror(errno));
    journal_path path = free_name(directory, runner->name);
    bool is_free = faccessat(directory, path.text, F_OK, 0) != 0;
    if (is_free && journal_file_create(file, directory, path, DISK_RESERVE, problem))
        return true;
    if (is_free)
        unlinkat(directory, path.text, 0);
    else
        error_set(problem, "a session can begin %d recordings in a second", MAX_FILES_PER_SECOND);
    close(directory);
    return false;
}

static void close_file(session_runner *runner)
{
    journal_file *file = &runner->recorder->file;
    journal_file_close(file);
    journal_file_cut(file->directory, &file->path, file->size);
    close(file->directory);
    if (runner->session && !runner->journal.writer)
        session_record_stop(runner->session);
}

bool recorder_start(session_runner *runner, error *problem)
{
    if (is_running(runner))
        return true;
    if (runner->playback)
        return error_fail(problem, "the session is a replay");
    if (!runner->recorder && !(runner->recorder = allocate_or_fail(sizeof(recorder), problem)))
        return false;
    recorder *self = runner->recorder;
    uint64_t tick = tw_world_tick(session_world(runner->session));
    *self = (recorder){ .first_tick = tick, .last_tick = tick };
    if (create_file(runner, &self->file, problem) && append_start(runner, problem)) {
        runner_log(runner, LOG_INFO, " is being recorded in %s/%s", runner->config->record_dir,
                   self->file.path.text);
        return true;
    }
    if (is_running(runner)) {
        unlinkat(self->file.directory, self->file.path.text, 0);
        close_file(runner);
    }
    *self = (recorder){ .ending = *problem };
    return false;
}

void recorder_stop(session_runner *runner)
{
    if (!is_running(runner))
        return;
    recorder *self = runner->recorder;
    journal_file_append(&self->file, JOURNAL_CLOSED, NULL, 0, &(error){ 0 });
    close_file(runner);
    bool has_cause = *self->ending.text;
    runner_log(runner, has_cause ? LOG_WARNING : LOG_INFO,
               ": the recording %s ends at tick %" PRIu64 "%s%s", self->file.path.text,
               self->last_tick, has_cause ? ": " : "", self->ending.text);
}

recording_report recorder_describe(const session_runner *runner)
{
    const recorder *self = runner->recorder;
    if (!self)
        return (recording_report){ 0 };
    return (recording_report){ is_running(runner), self->file.size ? self->file.path.text : NULL,
                               self->first_tick,   self->last_tick,
                               self->file.size,    *self->ending.text ? self->ending.text : NULL };
}

/* Key frames let a replay seek. They take at most about half of the file. */
static bool is_key_frame_due(const session_runner *runner)
{
    const recorder *self = runner->recorder;
    return self->file.size - self->checkpoint_end >= self->checkpoint_size &&
           self->last_tick - self->checkpoint_tick >=
               (uint64_t)KEY_FRAME_SECONDS * session_statistics(runner->session).tick_rate;
}

static bool append_job(session_runner *runner, error *problem)
{
    recorder *self = runner->recorder;
    const byte_array *steps = &runner->journal.record.steps;
    if (steps->count &&
        !append(runner, JOURNAL_STEPS, (journal_bytes){ steps->items, steps->count }, problem))
        return false;
    self->last_tick = tw_world_tick(session_world(runner->session));
    if (self->code != runner->game)
        return append_start(runner, problem);
    return !is_key_frame_due(runner) || append_checkpoint(runner, problem);
}

void recorder_after_job(session_runner *runner, bool is_creation)
{
    if (is_running(runner) && !append_job(runner, &runner->recorder->ending))
        recorder_stop(runner);
    if (!runner->journal.writer)
        runner->journal.record.steps.count = runner->journal.record.secrets.count = 0;

    bool is_wanted = session_wants_recording(runner->session);
    bool has_changed = is_wanted != runner->game_wants_recording;
    runner->game_wants_recording = is_wanted;
    error problem;
    if (((has_changed && is_wanted) || (is_creation && runner->config->records_all)) &&
        !recorder_start(runner, &problem))
        runner_log(runner, LOG_WARNING, " is not recorded: %s", problem.text);
    else if (has_changed && !is_wanted && !runner->config->records_all)
        recorder_stop(runner);
}

void recorder_after_failure(session_runner *runner)
{
    const byte_array *steps = &runner->journal.record.steps;
    if (is_running(runner))
        append(runner, JOURNAL_UNFINISHED, (journal_bytes){ steps->items, steps->count },
               &runner->recorder->ending);
    recorder_stop(runner);
}

void recorder_free(session_runner *runner)
{
    recorder_stop(runner);
    free(runner->recorder);
    runner->recorder = NULL;
}
