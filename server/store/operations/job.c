#include "server/store/operations/job.h"

#include "common/base/text.h"
#include "server/json/document.h"

const char *job_copy(store_job *self, const char *text)
{
    return call_copy_text(self->request, text);
}

bool job_add_row(store_job *self, const tw_row *row)
{
    self->row_bytes += store_row_bytes(row);
    if (self->row_bytes > STORE_MAX_REPLY)
        return job_fail(self, "the reply would be over %d MiB", STORE_MAX_REPLY >> 20);
    tw_row *copy = call_allocate(self->request, sizeof *copy);
    if (!copy || !array_push(&self->rows, copy))
        return job_fail(self, "out of memory");
    *copy = *row;
    copy->key = job_copy(self, row->key);
    copy->value = job_copy(self, row->value);
    return true;
}

void job_reset(store_job *self)
{
    self->body = NULL;
    self->row_bytes = self->rows.count = 0;
    self->failed = self->conflict = false;
}

/* The cause may quote a player's text, and is likely to be logged or shown. */
static bool fail_because(store_job *self, const error *cause, bool conflict)
{
    job_reset(self);
    text_copy_printable(self->problem.text, sizeof self->problem.text, cause->text,
                        strlen(cause->text));
    self->failed = true;
    self->conflict = conflict;
    return false;
}

bool job_fail(store_job *self, const char *format, ...)
{
    error cause;
    FORMAT_ARGUMENTS(cause.text, format);
    return fail_because(self, &cause, false);
}

bool job_conflict(store_job *self, const char *format, ...)
{
    error cause;
    FORMAT_ARGUMENTS(cause.text, format);
    return fail_because(self, &cause, true);
}

bool job_check_name(store_job *self, const char *what, const char *text)
{
    size_t size = strlen(text);
    return (size && size <= STORE_MAX_NAME && text_valid_length(text, size) == size) ||
           job_fail(self, "%s must be 1 to %d bytes of UTF-8", what, STORE_MAX_NAME);
}

bool job_check_json(store_job *self, const char *what, const char *text)
{
    size_t size = strlen(text);
    if (size > STORE_MAX_VALUE)
        return job_fail(self, "%s has %zu bytes, and the limit is %d", what, size, STORE_MAX_VALUE);
    error mistake;
    json_t *parsed = document_read(text, size, &mistake);
    bool is_json = parsed;
    json_decref(parsed);
    return is_json || job_fail(self, "%s was refused: %s", what, mistake.text);
}

void job_finish(store_job *self, enum tw_outcome if_failed)
{
    tw_reply reply = { .outcome = self->failed ? if_failed : TW_SUCCEEDED,
                       .error = self->failed ? self->problem.text : NULL,
                       .body = self->body,
                       .body_size = self->body ? strlen(self->body) : 0,
                       .rows = self->rows.items,
                       .row_count = self->rows.count,
                       .conflict = self->conflict };
    service_call_finish(self->call, &reply);
    array_free(&self->rows);
}
