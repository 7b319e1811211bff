#include "server/hosting/runner/runner_journal.h"

#include "common/base/random.h"
#include "server/calls/handoff.h"
#include "server/hosting/runner/runner.h"
#include "server/saves/checksum.h"

enum { MAX_BACKLOG_BYTES = 64 << 20 };

bool runner_journal_open(session_runner *runner, journal_set *directory, bool at_startup)
{
    runner->journal = (runner_journal){ directory, journal_writer_create(directory, runner->name),
                                        .at_startup = at_startup };
    return runner->journal.writer;
}

bool runner_journal_is_long(const session_runner *runner)
{
    return runner->journal.writer &&
           journal_writer_backlog(runner->journal.writer) > MAX_BACKLOG_BYTES;
}

static journal_bytes bytes_of(const byte_array *array)
{
    return (journal_bytes){ array->items, array->count };
}

static uint64_t hash_texts(uint64_t hash, const char *const *texts)
{
    for (; texts && *texts; texts++)
        hash = random_hash(hash, *texts, strlen(*texts) + 1);
    return hash;
}

journal_header runner_journal_header(const session_runner *runner)
{
    const manager_config *config = runner->config;
    uint64_t limits = (uint64_t)config->port.max_clients << 32 | config->max_entities;
    journal_header header = { .code = runner->game->hash,
                              .settings = hash_texts(hash_texts(limits, config->settings),
                                                     (const char *const *)runner->settings.items),
                              .boot = runner->journal.directory->boot };
    memcpy(header.session, runner->name, sizeof header.session);
    return header;
}

uint64_t runner_journal_save_id(const save_bytes *bytes)
{
    return bytes ? le_load_64(bytes->items + bytes->count - CHECKSUM_BYTES) : 0;
}

/* Checkpoints. */

static void begin_file(session_runner *runner)
{
    runner_journal *self = &runner->journal;
    save_bytes bytes = { 0 };
    byte_array secrets = { 0 };
    error problem;
    self->is_recording = session_record_start(runner->session, &self->record, &problem);
    if (self->is_recording && runner_capture_checkpoint(runner, &bytes, &secrets, &problem)) {
        save_finish(&bytes);
        journal_checkpoint checkpoint = { runner_journal_header(runner),
                                          { bytes.items, bytes.count },
                                          bytes_of(&secrets) };
        checkpoint.header.follows_failure = self->follows_failure;
        if (journal_writer_begin(self->writer, &checkpoint))
            crash_note_remove(journal_writer_folder(self->writer));
    } else {
        journal_writer_stop(self->writer, &problem);
    }
    self->follows_failure = self->is_erased = false;
    array_free(&secrets);
    array_free(&bytes);
}

bool runner_journal_capture(session_runner *runner, save_bytes *bytes, journal_capture *capture,
                            error *problem)
{
    runner_journal *self = &runner->journal;
    capture->mark = self->is_recording ? journal_writer_mark(self->writer) : (journal_mark){ 0 };
    if (!capture->mark.serial)
        return runner_capture(runner, bytes, problem);
    capture->header = runner_journal_header(runner);
    return runner_capture_checkpoint(runner, bytes, &capture->secrets, problem);
}

/* Jobs. */

/* The handoffs after which a character is in no world. */
static void note_call(runner_journal *self, const message *call, uint64_t tick)
{
    control_message parsed;
    handoff contents;
    if (control_parse(&parsed, call->data, call->size, &(error){ 0 })) {
        if (control_is(&parsed, CHARACTER_SERVICE) && handoff_read(&parsed, &contents) &&
            (contents.kind == HANDOFF_LEFT ||
             (contents.kind == HANDOFF_DEPARTED && !*contents.error)))
            journal_writer_add_pending(
                self->writer,
                &(pending_message){ contents.transfer ? PENDING_DEPARTURE : PENDING_WRITE,
                                    tick,
                                    contents.transfer,
                                    { call->data, call->size } });
        control_free(&parsed);
    }
    if (parsed.out_of_memory)
        journal_writer_stop(self->writer, ERROR_OUT_OF_MEMORY);
}

void runner_journal_after_job(session_runner *runner)
{
    runner_journal *self = &runner->journal;
    if (!self->writer)
        return;
    uint64_t tick = tw_world_tick(session_world(runner->session));
    message call;
    for (size_t cursor = 0; message_batch_next(&runner->calls, &cursor, &call);)
        note_call(self, &call, tick);
    if (self->record.steps.count)
        journal_writer_add_steps(self->writer, bytes_of(&self->record.steps),
                                 bytes_of(&self->record.secrets), tick);
    if (self->wants_file) {
        self->wants_file = false;
        begin_file(runner);
    }
    self->record.steps.count = self->record.secrets.count = 0;
}

void runner_journal_after_failure(session_runner *runner)
{
    runner_journal *self = &runner->journal;
    if (!self->writer)
        return;
    crash_note_write(journal_writer_folder(self->writer),
                     &(crash_note){ .is_failure = true, .step = bytes_of(&self->record.steps) });
    self->is_recording = false;
    message_batch_clear(&runner->calls);
}

/* Saves. */

void runner_journal_before_save(session_runner *runner, const save_bytes *bytes)
{
    if (runner->journal.writer)
        journal_writer_expect_save(runner->journal.writer, runner_journal_save_id(bytes));
}

void runner_journal_after_save(session_runner *runner, const save_bytes *bytes, uint64_t tick,
                               const journal_capture *capture)
{
    runner_journal *self = &runner->journal;
    if (!self->writer)
        return;
    journal_writer_confirm_save(self->writer, runner_journal_save_id(bytes));
    /* An edit after the capture has the same tick. */
    if (tick)
        journal_writer_forget_writes(self->writer, tick - 1);
    journal_writer_rotate(self->writer,
                          &(journal_checkpoint){ capture->header,
                                                 { bytes->items, bytes->count },
                                                 bytes_of(&capture->secrets) },
                          capture->mark);
    if (journal_writer_erase_if_stopped(self->writer))
        self->wants_file = true;
}
