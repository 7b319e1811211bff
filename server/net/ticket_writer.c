#include "server/net/ticket_writer.h"

#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "server/net/ticket_file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The file is replaced when it has this many records more than twice the set's. */
enum { SPARE_RECORDS = 1024 };

enum { RETRY_US = 1000000 };

struct ticket_writer {
    uv_loop_t *loop;
    used_tickets *set;
    ticket_writer_callback *on_written;
    void *context;
    int directory;

    bool busy;
    bool appendable;  /* the last write was of this run, and succeeded */
    bool failing;     /* the last write failed */
    uint32_t records; /* in the file */
    uint64_t version; /* of the set, at the last write's start */
    uint64_t retry_us;

    /* The pool's thread has these while it is busy. */
    uv_work_t work;
    used_ticket_list batch;
    bool replaces, succeeded;
    error problem;
};

static bool load(ticket_writer *self, const char *state_dir, error *problem)
{
    self->directory = open(state_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->directory < 0)
        return error_fail(problem, "cannot open the state directory %.150s: %s", state_dir,
                          strerror(errno));
    uint32_t damaged;
    if (!ticket_file_read(self->directory, self->set, time(NULL), &damaged, problem))
        return false;
    if (damaged)
        log_warning("the file of used tickets has damaged records, which are skipped: %u", damaged);
    self->set->is_persistent = true;
    return true;
}

ticket_writer *ticket_writer_open(uv_loop_t *loop, const char *state_dir, used_tickets *set,
                                  ticket_writer_callback *on_written, void *context, error *problem)
{
    ticket_writer *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (ticket_writer){ loop, set, on_written, context, .work.data = self };
    if (load(self, state_dir, problem))
        return self;
    ticket_writer_close(self);
    return NULL;
}

static void write_batch(uv_work_t *work)
{
    ticket_writer *self = work->data;
    self->succeeded = (self->replaces ? ticket_file_replace : ticket_file_append)(
        self->directory, &self->batch, &self->problem);
}

static void finish_write(ticket_writer *self)
{
    if (!self->succeeded && !self->failing)
        log_error("%s; until that is mended, a restart lets tickets be used again",
                  self->problem.text);
    if (self->succeeded && self->failing)
        log_info("used tickets are written to the state directory again");
    self->appendable = self->succeeded;
    self->failing = !self->succeeded;
    self->retry_us = clock_now_us() + RETRY_US;
    self->records = (self->replaces ? 0 : self->records) + self->batch.count;
    array_free(&self->batch);
    self->busy = false;
}

static void after_write(uv_work_t *work, int status)
{
    (void)status;
    ticket_writer *self = work->data;
    finish_write(self);
    self->on_written(self->context, self->version);
}

/* Takes the changes, or else the whole set. */
static bool take_batch(ticket_writer *self)
{
    used_tickets *set = self->set;
    self->batch = set->changes;
    set->changes = (used_ticket_list){ 0 };
    self->replaces = !self->appendable || self->batch.count < set->version - self->version ||
                     self->records + self->batch.count > 2 * set->expiries.count + SPARE_RECORDS;
    self->version = set->version;
    return !self->replaces || used_tickets_list(set, &self->batch);
}

bool ticket_writer_update(ticket_writer *self)
{
    bool due =
        self->version != self->set->version || (self->failing && clock_now_us() >= self->retry_us);
    if (self->busy || !due)
        return self->busy;
    self->busy = true;
    if (take_batch(self)) {
        uv_queue_work(self->loop, &self->work, write_batch, after_write);
    } else {
        self->succeeded = error_fail(&self->problem, "no memory is left to write the used tickets");
        finish_write(self);
    }
    return self->busy;
}

void ticket_writer_close(ticket_writer *self)
{
    if (!self)
        return;
    assert(!self->busy);
    if (self->directory >= 0)
        close(self->directory);
    free(self);
}
