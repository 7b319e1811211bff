/* All the journals of one state directory. They share a key, and a thread that flushes them. */
#ifndef SERVER_JOURNAL_SET_H
#define SERVER_JOURNAL_SET_H

#include "server/journal/folder.h"
#include "server/journal/secrets.h"

#include <stdatomic.h>
#include <uv.h>

/* A power cut loses what was written in this time, and during one flush. */
enum { JOURNAL_FLUSH_INTERVAL_MS = 500 };

/* Since the start. Any thread may add to them. */
typedef struct journal_totals {
    _Atomic uint64_t bytes;
    _Atomic uint64_t failures; /* to write or to flush */
    _Atomic uint64_t stopped;  /* the sessions that are now running without their journal */
    _Atomic uint64_t flushes, flush_us;
    _Atomic uint64_t recoveries, partial_recoveries;
} journal_totals;

typedef struct superseded_files {
    journal_folder folder;
    uint64_t limit; /* of their serials */
} superseded_files;

typedef ARRAY(superseded_files) superseded_list;

typedef struct journal_set {
    /* Any thread may use these. */
    int descriptor;
    secrets_key secrets, resume_key; /* the same in every run */
    uint64_t boot;
    journal_totals totals;

    uv_thread_t flusher;
    uv_mutex_t lock; /* of what follows */
    uv_cond_t closed;
    bool is_closed;
    uint64_t last_serial;
    superseded_list superseded;
} journal_set;

/* The caller has made and locked the directory. */
journal_set *journal_set_open(const char *path, error *problem);

/* Flushes for the last time. NULL is allowed. */
void journal_set_close(journal_set *self);

/* For a new file: above all that the folder has, and all that this has ever given. */
uint64_t journal_set_next_serial(journal_set *self, const journal_folder *folder);

/* Deletes the folder's older files, once all that has been written so far is on the disk. */
void journal_set_supersede(journal_set *self, const journal_folder *folder, uint64_t serial);

#endif
