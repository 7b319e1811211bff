/* Writes one session's journal. Any thread may call these. If a write fails, the journal stops: the
 * cause is logged, and nothing more is written until a new file has begun. */
#ifndef SERVER_JOURNAL_WRITER_H
#define SERVER_JOURNAL_WRITER_H

#include "server/journal/contents.h"
#include "server/journal/set.h"

typedef struct journal_writer journal_writer;

/* It has no file yet. NULL when memory runs out. */
journal_writer *journal_writer_create(journal_set *set, const char *session);

/* Leaves the files as they are. NULL is allowed. */
void journal_writer_destroy(journal_writer *self);

const journal_folder *journal_writer_folder(const journal_writer *self);

/* A place between two steps. */
typedef struct journal_mark {
    uint64_t serial; /* zero if there is no file */
    size_t offset;
    journal_key key;
} journal_mark;

journal_mark journal_writer_mark(journal_writer *self);

/* The bytes that have been added since the last mark. */
uint64_t journal_writer_backlog(const journal_writer *self);

typedef struct journal_checkpoint {
    journal_header header;
    journal_bytes save, secrets;
} journal_checkpoint;

/* Each begins a new file, which then supersedes all others. The first is for a checkpoint of the
 * present, and no step may run meanwhile. The second is for one that was taken at the mark, and
 * copies the steps since then. If that fails, or the marked file is closed, nothing changes. */
bool journal_writer_begin(journal_writer *self, const journal_checkpoint *checkpoint);
void journal_writer_rotate(journal_writer *self, const journal_checkpoint *checkpoint,
                           journal_mark taken_at);

/* `tick` is the last that has run. */
void journal_writer_add_steps(journal_writer *self, journal_bytes steps, journal_bytes secrets,
                              uint64_t tick);

/* Each new file repeats the messages that are still pending. */
void journal_writer_add_pending(journal_writer *self, const pending_message *item);
void journal_writer_forget_writes(journal_writer *self, uint64_t last_tick);

/* Before and after a save is written or deleted. */
void journal_writer_expect_save(journal_writer *self, uint64_t save_id);
void journal_writer_confirm_save(journal_writer *self, uint64_t save_id);

/* Names the file that the session was recovered from, for a stop to mark as cut. */
void journal_writer_follow(journal_writer *self, const journal_path *path, size_t size);
void journal_writer_stop(journal_writer *self, const error *cause);

/* Each closes the file. The first says that it lacks no step, and the second deletes the folder. */
void journal_writer_close(journal_writer *self);
void journal_writer_erase(journal_writer *self);

/* For when a save has overtaken a journal that has stopped. Returns whether it had. */
bool journal_writer_erase_if_stopped(journal_writer *self);

#endif
