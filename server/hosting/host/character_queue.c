#include "server/hosting/host/character_queue.h"

#include "common/cli/clock.h"
#include "server/calls/store_call.h"

#include <assert.h>

/* A call takes no more requests after either. */
enum { MAX_BATCH_STEPS = 512, MAX_BATCH_BYTES = 4 << 20 };

enum { RETRY_DELAY_US = 200000 };

typedef struct queued_request {
    struct queued_request *next;
    character_request request; /* without its steps and session */
    char session[TW_MAX_NAME + 1];
    bool writes, is_in_doubt;
    control_writer steps;
} queued_request;

static void append(character_queue *self, queued_request *added)
{
    added->next = NULL;
    *(self->first ? &self->last->next : &self->first) = added;
    self->last = added;
}

static void finish(queued_request *queued, const char *failure, const tw_row *const *rows)
{
    if (queued->request.done)
        queued->request.done(queued->request.context,
                             &(character_result){ failure, rows, queued->is_in_doubt });
    control_writer_free(&queued->steps);
    free(queued);
}

static void finish_those_run(character_queue *self, const tw_reply *reply)
{
    uint32_t at = 0;
    for (uint32_t i = 0; i < self->sent && at + self->first->request.count <= reply->row_count;
         i++) {
        queued_request *oldest = self->first;
        self->first = oldest->next;
        const tw_row *const *rows = oldest->request.count ? reply->rows + at : NULL;
        at += oldest->request.count;
        finish(oldest, NULL, rows);
    }
}

static bool is_retried(const character_queue *self, const queued_request *queued)
{
    retry_policy retry = queued->request.retry;
    return self->services &&
           (retry == RETRY_ALWAYS || (retry == RETRY_IF_IN_DOUBT && queued->is_in_doubt));
}

/* Also those that were not sent yet, which could otherwise wait for ever behind the others. */
static void fail_unless_retried(character_queue *self, const char *failure, bool is_in_doubt)
{
    queued_request *rest = self->first, *failed = NULL, **end = &failed;
    self->first = NULL;
    for (uint32_t i = 0; rest; i++) {
        queued_request *each = rest;
        rest = each->next;
        each->is_in_doubt |= is_in_doubt && i < self->sent;
        if (is_retried(self, each)) {
            append(self, each);
        } else {
            *end = each;
            end = &each->next;
        }
    }
    *end = NULL;
    for (queued_request *next; failed; failed = next) {
        next = failed->next;
        finish(failed, failure, NULL);
    }
}

static void write_batch(character_queue *self)
{
    size_t steps = 0, bytes = 0;
    bool writes = false;
    const queued_request *end = self->first;
    do {
        steps += end->request.count;
        bytes += end->steps.bytes.count;
        writes |= end->writes;
        self->sent++;
        end = end->next;
    } while (end && steps < MAX_BATCH_STEPS && bytes + end->steps.bytes.count < MAX_BATCH_BYTES);

    control_writer *writer = &self->writer;
    call_begin(writer, STORE_SERVICE, 1, 3);
    control_put_number_entry(writer, "guest_days", self->guest_days);
    control_put_text_entry(writer, "operation", writes ? CHARACTERS_WRITE : CHARACTERS_READ);
    control_put_text(writer, "transactions");
    msgpack_pack_array(&writer->packer, self->sent);
    for (const queued_request *each = self->first; each != end; each = each->next)
        control_put_encoded(writer, each->steps.bytes.items, each->steps.bytes.count);
}

void character_queue_poll(character_queue *self)
{
    if (!self->first || self->sent || clock_now_us() < self->retry_us)
        return;
    write_batch(self);
    message call = control_as_message(&self->writer);
    /* If memory runs out, nothing is under way afterwards, and a poll tries again. */
    if (!self->writer.out_of_memory)
        services_call(self->services, &self->caller, &call);
    if (!self->caller.under_way)
        self->sent = 0;
}

static void take_reply(void *context, tw_entity call, const message *item)
{
    character_queue *self = context;
    if (!call)
        return;
    control_message parsed;
    tw_reply reply;
    bool is_parsed = item && control_parse(&parsed, item->data, item->size, &(error){ 0 });
    if (!is_parsed || !reply_read(&parsed, &reply))
        reply = (tw_reply){ .outcome = TW_OUTCOME_UNKNOWN, .error = "out of memory" };
    if (reply.outcome == TW_SUCCEEDED) {
        finish_those_run(self, &reply);
    } else {
        fail_unless_retried(self, reply.error, reply.outcome == TW_OUTCOME_UNKNOWN);
        self->retry_us = clock_now_us() + RETRY_DELAY_US;
    }
    if (is_parsed)
        control_free(&parsed);
    self->sent = 0;
    character_queue_poll(self);
}

void character_queue_init(character_queue *self, services *all)
{
    /* No session can have this name. */
    *self = (character_queue){ all, .caller = { "(characters)", take_reply, self,
                                                .is_unlimited = true } };
}

void character_queue_close(character_queue *self)
{
    services_forget(self->services, &self->caller);
    self->services = NULL;
    fail_unless_retried(self, "the daemon stopped before the store answered", true);
    assert(!self->first);
    control_writer_free(&self->writer);
}

bool character_queue_submit(character_queue *self, const character_request *request)
{
    queued_request *added = self->services ? calloc(1, sizeof *added) : NULL;
    if (!added)
        return false;
    added->request = *request;
    snprintf(added->session, sizeof added->session, "%s", request->session);
    control_restart(&added->steps);
    msgpack_pack_array(&added->steps.packer, request->count);
    for (uint32_t i = 0; i < request->count; i++) {
        character_step_put(&added->steps, &request->steps[i]);
        added->writes |= request->steps[i].action > CHARACTER_GET;
    }
    if (added->steps.out_of_memory) {
        control_writer_free(&added->steps);
        free(added);
        return false;
    }
    append(self, added);
    character_queue_poll(self);
    return true;
}

bool character_queue_is_behind(const character_queue *self, const char *session)
{
    for (const queued_request *each = self->first; each; each = each->next)
        if (each->writes && each->request.retry != RETRY_NEVER && !strcmp(each->session, session))
            return true;
    return false;
}
