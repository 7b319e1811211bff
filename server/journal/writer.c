#include "server/journal/writer.h"

#include "common/cli/log.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct journal_writer {
    /* Never held while a checkpoint is copied or the disk is flushed. It guards the first group. */
    uv_mutex_t lock;
    journal_file file;
    uint64_t serial;
    pending_list pending;
    journal_saves saves;
    bool is_stopped;

    _Atomic uint64_t backlog;
    journal_set *set;
    journal_folder folder;
    uv_mutex_t begin_lock; /* taken before `lock`, so that files begin in the order of serials */
};

journal_writer *journal_writer_create(journal_set *set, const char *session)
{
    journal_writer *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->set = set;
    self->folder.directory = set->descriptor;
    snprintf(self->folder.session, sizeof self->folder.session, "%s", session);
    uv_mutex_init(&self->lock);
    uv_mutex_init(&self->begin_lock);
    return self;
}

void journal_writer_destroy(journal_writer *self)
{
    if (!self)
        return;
    self->set->totals.stopped -= self->is_stopped;
    journal_file_close(&self->file);
    pending_free(&self->pending);
    uv_mutex_destroy(&self->begin_lock);
    uv_mutex_destroy(&self->lock);
    free(self);
}

const journal_folder *journal_writer_folder(const journal_writer *self)
{
    return &self->folder;
}

static journal_mark end_locked(const journal_writer *self)
{
    return (journal_mark){ self->file.window ? self->serial : 0, self->file.size, self->file.key };
}

static journal_mark end_of_file(journal_writer *self)
{
    uv_mutex_lock(&self->lock);
    journal_mark end = end_locked(self);
    uv_mutex_unlock(&self->lock);
    return end;
}

journal_mark journal_writer_mark(journal_writer *self)
{
    self->backlog = 0;
    return end_of_file(self);
}

uint64_t journal_writer_backlog(const journal_writer *self)
{
    return self->backlog;
}

/* Records, for the current file or a new one. */

static bool append(journal_writer *self, journal_file *file, journal_kind kind,
                   const journal_bytes *parts, size_t count, error *problem)
{
    size_t before = file->size;
    bool is_added = journal_file_append(file, kind, parts, count, problem);
    self->set->totals.bytes += file->size - before;
    return is_added;
}

static bool append_secrets(journal_writer *self, journal_file *file, journal_bytes secrets,
                           error *problem)
{
    if (!secrets.size)
        return true;
    secrets_buffer sealed = { 0 };
    bool is_added = secrets_seal(&self->set->secrets, secrets, &sealed)
                        ? append(self, file, JOURNAL_SECRETS,
                                 &(journal_bytes){ sealed.items, sealed.count }, 1, problem)
                        : error_fail(problem, "out of memory");
    array_free(&sealed);
    return is_added;
}

static bool append_pending(journal_writer *self, journal_file *file, const pending_message *item,
                           error *problem)
{
    uint8_t head[PENDING_HEAD_BYTES];
    pending_write_head(item, head);
    return append(self, file, JOURNAL_PENDING,
                  (journal_bytes[]){ { head, sizeof head }, item->payload }, 2, problem);
}

static bool append_saves(journal_writer *self, journal_file *file, error *problem)
{
    uint8_t payload[JOURNAL_SAVES_BYTES];
    journal_saves_write(self->saves, payload);
    return append(self, file, JOURNAL_SAVES, &(journal_bytes){ payload, sizeof payload }, 1,
                  problem);
}

/* Adding to the current file. */

static void stop_locked(journal_writer *self, const error *cause)
{
    journal_file_close(&self->file);
    if (self->file.size)
        journal_file_cut(self->folder.directory, &self->file.path, self->file.size);
    self->file.size = 0;
    self->set->totals.failures++;
    if (self->is_stopped)
        return;
    self->is_stopped = true;
    self->set->totals.stopped++;
    log_about(self->folder.session, LOG_ERROR, "session %s runs on without its journal: %s",
              self->folder.session, cause->text);
}

void journal_writer_follow(journal_writer *self, const journal_path *path, size_t size)
{
    uv_mutex_lock(&self->lock);
    assert(!self->file.window);
    self->file = (journal_file){ .size = size, .path = *path };
    uv_mutex_unlock(&self->lock);
}

void journal_writer_stop(journal_writer *self, const error *cause)
{
    uv_mutex_lock(&self->lock);
    stop_locked(self, cause);
    uv_mutex_unlock(&self->lock);
}

void journal_writer_add_steps(journal_writer *self, journal_bytes steps, journal_bytes secrets,
                              uint64_t tick)
{
    error problem;
    uv_mutex_lock(&self->lock);
    self->backlog += self->file.window ? steps.size : 0;
    if (self->file.window && !(append_secrets(self, &self->file, secrets, &problem) &&
                               append(self, &self->file, JOURNAL_STEPS, &steps, 1, &problem)))
        stop_locked(self, &problem);
    pending_remove(&self->pending, PENDING_GAME_MESSAGE, 0, tick);
    pending_remove(&self->pending, PENDING_ARRIVAL, 0, tick);
    uv_mutex_unlock(&self->lock);
}

void journal_writer_add_pending(journal_writer *self, const pending_message *item)
{
    error problem;
    uv_mutex_lock(&self->lock);
    self->backlog += self->file.window ? item->payload.size : 0;
    if (!pending_add(&self->pending, item))
        stop_locked(self, ERROR_OUT_OF_MEMORY);
    else if (self->file.window && !append_pending(self, &self->file, item, &problem))
        stop_locked(self, &problem);
    uv_mutex_unlock(&self->lock);
}

void journal_writer_forget_writes(journal_writer *self, uint64_t last_tick)
{
    uv_mutex_lock(&self->lock);
    pending_remove(&self->pending, PENDING_WRITE, 0, last_tick);
    uv_mutex_unlock(&self->lock);
}

static void note_save(journal_writer *self, uint64_t save_id, bool is_written)
{
    error problem;
    uv_mutex_lock(&self->lock);
    self->saves = (journal_saves){ is_written ? save_id : self->saves.written, save_id };
    if (self->file.window && !append_saves(self, &self->file, &problem))
        stop_locked(self, &problem);
    uv_mutex_unlock(&self->lock);
}

/* A failure is the flusher's to report, and must not hold up the save. */
static void flush_file(journal_writer *self)
{
    uint64_t serial = end_of_file(self).serial;
    journal_path path = journal_folder_file(&self->folder, serial);
    int file = serial ? openat(self->folder.directory, path.text, O_WRONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    fdatasync(file);
    close(file);
}

/* If the save reached the disk first, a power cut could leave a journal that does not know it. */
void journal_writer_expect_save(journal_writer *self, uint64_t save_id)
{
    note_save(self, save_id, false);
    flush_file(self);
}

void journal_writer_confirm_save(journal_writer *self, uint64_t save_id)
{
    note_save(self, save_id, true);
}

void journal_writer_close(journal_writer *self)
{
    error problem;
    uv_mutex_lock(&self->lock);
    if (self->file.window)
        append(self, &self->file, JOURNAL_CLOSED, NULL, 0, &problem);
    journal_file_close(&self->file);
    uv_mutex_unlock(&self->lock);
}

void journal_writer_erase(journal_writer *self)
{
    uv_mutex_lock(&self->begin_lock);
    uv_mutex_lock(&self->lock);
    journal_file_close(&self->file);
    uv_mutex_unlock(&self->lock);
    journal_folder_remove(&self->folder);
    uv_mutex_unlock(&self->begin_lock);
}

bool journal_writer_erase_if_stopped(journal_writer *self)
{
    uv_mutex_lock(&self->begin_lock);
    bool is_stopped = !end_of_file(self).serial;
    if (is_stopped)
        journal_folder_remove(&self->folder);
    uv_mutex_unlock(&self->begin_lock);
    return is_stopped;
}

/* Beginning a file. */

static bool create_file(journal_writer *self, journal_file *file, uint64_t serial,
                        const journal_checkpoint *checkpoint, error *problem)
{
    journal_path folder = journal_folder_path(&self->folder);
    if (mkdirat(self->folder.directory, folder.text, 0700) != 0 && errno != EEXIST)
        return journal_fail_to(problem, "make", &folder);

    control_writer header = { 0 };
    journal_header_write(&checkpoint->header, &header);
    bool is_written =
        (!header.out_of_memory || error_fail(problem, "out of memory")) &&
        journal_file_create(file, self->folder.directory,
                            journal_folder_file(&self->folder, serial),
                            JOURNAL_MIN_RESERVE + 2 * (uint64_t)checkpoint->save.size, problem) &&
        append(self, file, JOURNAL_HEADER,
               &(journal_bytes){ header.bytes.items, header.bytes.count }, 1, problem) &&
        append_secrets(self, file, checkpoint->secrets, problem) &&
        append(self, file, JOURNAL_CHECKPOINT, &checkpoint->save, 1, problem);
    control_writer_free(&header);
    return is_written;
}

/* From the mark up to `end`, to which it moves the mark. */
static bool copy_steps(journal_writer *self, journal_file *to, journal_mark *from, journal_mark end,
                       error *problem)
{
    if (!end.serial || end.serial != from->serial)
        return false;
    if (end.offset == from->offset)
        return true;
    journal_path path = journal_folder_file(&self->folder, from->serial);
    journal_bytes bytes;
    bool is_copied = journal_file_read_range(self->folder.directory, &path, from->offset,
                                             end.offset, &bytes, problem);
    journal_reader reader = { bytes.data, bytes.size, .key = end.key };
    for (journal_record record; is_copied && from->offset + reader.offset < end.offset;)
        is_copied = journal_read(&reader, &record) == JOURNAL_RECORD &&
                    ((record.kind != JOURNAL_STEPS && record.kind != JOURNAL_SECRETS) ||
                     append(self, to, record.kind, &record.payload, 1, problem));
    journal_bytes_free(&bytes);
    *from = end;
    return is_copied;
}

/* The SAVES record comes last, since a reader takes it to mean that the file has all that the last
 * one had. If this succeeds, `file` is then the old one. */
static bool take_over(journal_writer *self, journal_file *file, uint64_t serial, journal_mark *from,
                      error *problem)
{
    uv_mutex_lock(&self->lock);
    bool is_ready = !from || copy_steps(self, file, from, end_locked(self), problem);
    for (uint32_t i = 0; is_ready && i < self->pending.count; i++)
        is_ready = append_pending(self, file, &self->pending.items[i], problem);
    is_ready = is_ready && append_saves(self, file, problem);
    if (is_ready) {
        journal_file old = self->file;
        self->file = *file;
        *file = old;
        self->serial = serial;
        if (self->is_stopped)
            log_about(self->folder.session, LOG_INFO, "session %s has its journal again",
                      self->folder.session);
        self->set->totals.stopped -= self->is_stopped;
        self->is_stopped = false;
    }
    uv_mutex_unlock(&self->lock);
    return is_ready;
}

/* Most steps are copied before the lock is taken, so that no tick waits for them. */
static bool begin_file(journal_writer *self, const journal_checkpoint *checkpoint,
                       journal_mark *from, error *problem)
{
    uv_mutex_lock(&self->begin_lock);
    uint64_t serial = journal_set_next_serial(self->set, &self->folder);
    journal_file file = { 0 };
    bool has_begun = create_file(self, &file, serial, checkpoint, problem) &&
                     (!from || copy_steps(self, &file, from, end_of_file(self), problem)) &&
                     take_over(self, &file, serial, from, problem);
    journal_file_close(&file);
    if (has_begun)
        journal_set_supersede(self->set, &self->folder, serial);
    else
        unlinkat(self->folder.directory, journal_folder_file(&self->folder, serial).text, 0);
    uv_mutex_unlock(&self->begin_lock);
    return has_begun;
}

bool journal_writer_begin(journal_writer *self, const journal_checkpoint *checkpoint)
{
    error problem;
    bool has_begun = begin_file(self, checkpoint, NULL, &problem);
    if (!has_begun)
        journal_writer_stop(self, &problem);
    return has_begun;
}

void journal_writer_rotate(journal_writer *self, const journal_checkpoint *checkpoint,
                           journal_mark taken_at)
{
    error problem = { 0 };
    if (!taken_at.serial || begin_file(self, checkpoint, &taken_at, &problem) || !*problem.text)
        return;
    self->set->totals.failures++;
    log_about(self->folder.session, LOG_WARNING, "session %s keeps its old journal: %s",
              self->folder.session, problem.text);
}
