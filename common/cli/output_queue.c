/* A ring of bytes. The queue's thread takes no lock to empty it, and is woken by a semaphore and
 * awaited by polling, because a signal handler must be able to do both. */
#include "common/cli/output_queue.h"

#include "common/cli/clock.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    STACK_BYTES = 256 * 1024,
    POLL_US = 50,

    /* A full queue waits this long for this much space. If it does not come the reader has stalled,
     * and all is dropped, with no more waiting, until it does. */
    SPACE_TIMEOUT_US = 50000,
    SPACE_BYTES = 256 * 1024,
    RESERVED_BYTES = 16 * 1024, /* for notices */

    /* A lone line is awaited, so that it is not lost if the process is killed next. That may take
     * one part in a hundred of each second. */
    LINE_TIMEOUT_US = 5000,
    LINE_WAIT_COST = 100,
    LINE_WAIT_WINDOW_US = 1000000,

    FLUSH_STALL_US = 1000000,
    FLUSH_TIMEOUT_US = 5000000,
};

struct output_queue {
    int descriptor;
    pid_t owner; /* a forked child has no thread, and writes for itself */
    output_drop_callback *on_drops;
    sem_t wakeup;
    _Atomic uint64_t queued, written;     /* bytes since the start */
    _Atomic uint64_t dropped, unreported; /* lines */
    _Atomic uint64_t next_wait_us;

    pthread_mutex_t lock; /* among those who add to the ring */
    bool dropping, in_line;
    uint64_t origin; /* the byte at ring[0]; it moves up when empty, so few pages are touched */
    char ring[];
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t space(const output_queue *self)
{
    return OUTPUT_QUEUE_BYTES - (size_t)(self->queued - self->written);
}

static void count_dropped(output_queue *self, const char *bytes, size_t size)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < size; i++)
        lines += bytes[i] == '\n';
    self->dropped += lines;
    self->unreported += lines;
}

/* The queue's thread. */

/* Another process may have made the descriptor non-blocking. Returns how much was written. */
static size_t write_all(int descriptor, const char *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t count = write(descriptor, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){ descriptor, .events = POLLOUT }, 1, -1);
        else if (count == 0 || errno != EINTR)
            break;
    }
    return done;
}

/* Whole lines, and no more than a pipe takes at once, so that no other writer can split one. */
static size_t peek_lines(const output_queue *self, char lines[PIPE_BUF])
{
    size_t size = least(OUTPUT_QUEUE_BYTES - space(self), PIPE_BUF);
    if (!size)
        return 0;
    size_t at = (self->written - self->origin) % OUTPUT_QUEUE_BYTES;
    size_t first = least(size, OUTPUT_QUEUE_BYTES - at), whole = size;
    memcpy(lines, self->ring + at, first);
    memcpy(lines + first, self->ring, size - first);
    while (whole && lines[whole - 1] != '\n')
        whole--;
    return whole ? whole : size;
}

static void *run_writer(void *context)
{
    output_queue *self = context;
    for (bool failing = false;;) {
        char lines[PIPE_BUF];
        size_t size = peek_lines(self, lines);
        if (size) {
            size_t done = write_all(self->descriptor, lines, size);
            count_dropped(self, lines + done, size - done);
            failing = done < size;
        }
        /* Before `written` moves on, so that a flush waits for the report too. */
        if (self->unreported && !failing && space(self) >= SPACE_BYTES)
            self->on_drops(self->descriptor, atomic_exchange(&self->unreported, 0));
        self->written += size;
        if (!size)
            sem_wait(&self->wakeup);
    }
    return NULL;
}

static int start_writer(output_queue *self)
{
    sigset_t all, before;
    pthread_attr_t attributes;
    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&(pthread_t){ 0 }, &attributes, run_writer, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

output_queue *output_queue_start(int descriptor, output_drop_callback *on_drops, error *problem)
{
    output_queue *self = malloc(sizeof *self + OUTPUT_QUEUE_BYTES);
    int failure = ENOMEM;
    if (self) {
        *self = (output_queue){ descriptor, getpid(), on_drops, .lock = PTHREAD_MUTEX_INITIALIZER };
        sem_init(&self->wakeup, false, 0);
        failure = start_writer(self);
    }
    if (!failure)
        return self;
    free(self);
    error_set(problem, "cannot start a thread for the log: %s", strerror(failure));
    return NULL;
}

/* Everyone else. */

static bool pause_before(uint64_t deadline_us)
{
    if (clock_now_us() >= deadline_us)
        return false;
    nanosleep(&(struct timespec){ .tv_nsec = POLL_US * 1000 }, NULL);
    return true;
}

static bool await_written(const output_queue *self, uint64_t bytes, uint64_t timeout_us)
{
    for (uint64_t deadline_us = clock_now_us() + timeout_us; self->written < bytes;)
        if (!pause_before(deadline_us))
            return false;
    return true;
}

static void await_line(output_queue *self, uint64_t end)
{
    uint64_t start_us = clock_now_us(), next_us = self->next_wait_us;
    if (start_us < next_us)
        return;
    await_written(self, end, LINE_TIMEOUT_US);
    if (next_us + LINE_WAIT_WINDOW_US < start_us)
        next_us = start_us - LINE_WAIT_WINDOW_US;
    self->next_wait_us = next_us + (clock_now_us() - start_us) * LINE_WAIT_COST;
}

static void append(output_queue *self, const char *bytes, size_t size)
{
    assert(size > 0 && size <= space(self));
    if (self->written == self->queued)
        self->origin = self->queued;
    size_t at = (self->queued - self->origin) % OUTPUT_QUEUE_BYTES;
    size_t first = least(size, OUTPUT_QUEUE_BYTES - at);
    memcpy(self->ring + at, bytes, first);
    memcpy(self->ring, bytes + first, size - first);
    self->in_line = bytes[size - 1] != '\n';
    self->queued += size;
}

static void append_or_drop(output_queue *self, const char *bytes, size_t size)
{
    if (self->dropping && space(self) >= SPACE_BYTES) {
        self->dropping = false;
        if (self->in_line)
            append(self, "\n", 1);
    }
    if (!self->dropping && space(self) < size + RESERVED_BYTES)
        self->dropping =
            !await_written(self, self->queued + SPACE_BYTES - OUTPUT_QUEUE_BYTES, SPACE_TIMEOUT_US);
    (self->dropping ? count_dropped : append)(self, bytes, size);
    sem_post(&self->wakeup);
}

static void append_notice(output_queue *self, const char *line, size_t size)
{
    bool fits = size < space(self);
    if (fits && self->in_line)
        append(self, "\n", 1);
    (fits ? append : count_dropped)(self, line, size);
    sem_post(&self->wakeup);
}

void output_queue_write(output_queue *self, const char *bytes, size_t size)
{
    if (getpid() != self->owner) {
        write_all(self->descriptor, bytes, size);
        return;
    }
    pthread_mutex_lock(&self->lock);
    bool was_empty = self->written == self->queued;
    for (size_t at = 0; at < size; at += PIPE_BUF)
        append_or_drop(self, bytes + at, least(size - at, PIPE_BUF));
    uint64_t end = self->queued;
    pthread_mutex_unlock(&self->lock);
    if (was_empty)
        await_line(self, end);
}

void output_queue_write_notice(output_queue *self, const char *line, size_t size)
{
    pthread_mutex_lock(&self->lock);
    append_notice(self, line, size);
    pthread_mutex_unlock(&self->lock);
}

bool output_queue_flush(output_queue *self)
{
    uint64_t deadline_us = clock_now_us() + FLUSH_TIMEOUT_US;
    for (uint64_t written; getpid() == self->owner && (written = self->written) < self->queued;)
        if (clock_now_us() >= deadline_us || !await_written(self, written + 1, FLUSH_STALL_US))
            return false;
    return true;
}

void output_queue_write_last(output_queue *self, const char *line, size_t size)
{
    if (getpid() != self->owner) {
        write_all(self->descriptor, line, size);
        return;
    }
    if (!output_queue_flush(self))
        return;
    /* The thread that crashed may be the one that holds the lock. */
    bool locked;
    uint64_t deadline_us = clock_now_us() + FLUSH_STALL_US;
    do
        locked = pthread_mutex_trylock(&self->lock) == 0;
    while (!locked && pause_before(deadline_us));

    append_notice(self, line, size);
    output_queue_flush(self);
    if (locked)
        pthread_mutex_unlock(&self->lock);
}

uint64_t output_queue_dropped_lines(const output_queue *self)
{
    return self->dropped;
}
