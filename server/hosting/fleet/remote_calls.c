#include "server/hosting/fleet/remote_calls.h"

#include "common/cli/clock.h"
#include "server/calls/routing_call.h"
#include "server/calls/store_call.h"

#include <sodium.h>

enum { TIMEOUT_US = 5000000, MAX_UNSENT_BYTES = 32 << 20 };

/* A batch is a series of these. The numbers of the kinds are part of the encoding. */
typedef struct remote_message {
    enum remote_kind {
        REMOTE_ONE_WAY,
        REMOTE_CALL,
        REMOTE_REPLY
    } kind;                  /* the first wants no reply */
    uint64_t sender, number; /* a reply has its call's */
    const char *caller;
    byte_reader body; /* a call or a reply */
} remote_message;

/* A call of this daemon's, which awaits its reply. */
typedef struct remote_call {
    struct remote_call *older;
    uint64_t number, deadline_us;
    reply_handler *handler;
    void *context;
} remote_call;

static tw_reply failure(enum tw_outcome outcome, const char *cause)
{
    return (tw_reply){ .outcome = outcome, .error = cause, .body = "" };
}

/* Finishes the calls with numbers in the range that are overdue at that time. */
static void finish_calls(router *self, uint64_t first, uint64_t last, uint64_t now_us,
                         const tw_reply *reply)
{
    remote_call *finished = NULL;
    for (remote_call **link = &self->newest_call, *each; (each = *link) && each->number >= first;) {
        if (each->number > last || each->deadline_us > now_us) {
            link = &each->older;
        } else {
            *link = each->older;
            each->older = finished;
            finished = each;
        }
    }
    for (remote_call *each; (each = finished); free(each)) {
        finished = each->older;
        each->handler(each->context, reply);
    }
}

/* Sending. */

static void free_batches(router *self)
{
    for (uint32_t i = 0; i < self->batches.count; i++)
        array_free(&self->batches.items[i].messages.bytes);
    array_free(&self->batches);
    self->unsent_bytes = 0;
}

static void flush(router *self);

static void on_sent(void *context, const tw_reply *reply)
{
    router *self = context;
    tw_reply lost = failure(reply->outcome, FLEET_NO_LEASE.text);
    if (reply->outcome != TW_SUCCEEDED)
        finish_calls(self, self->first_sent_number, self->last_sent_number, UINT64_MAX, &lost);
    self->is_sending = false;
    flush(self);
}

static void flush(router *self)
{
    if (self->is_sending || !self->batches.count)
        return;
    control_writer *writer = own_calls_begin(&self->calls, STORE_SERVICE, 2);
    control_put_text_entry(writer, "operation", ROUTING_SEND);
    control_put_text(writer, "batches");
    msgpack_pack_array(&writer->packer, self->batches.count);
    for (uint32_t i = 0; i < self->batches.count; i++) {
        const remote_batch *each = &self->batches.items[i];
        msgpack_pack_map(&writer->packer, 2);
        control_put_number_entry(writer, "to", each->to);
        control_put_bytes_entry(writer, "bytes", each->messages.bytes.items,
                                each->messages.bytes.count);
        writer->out_of_memory |= each->messages.failed;
    }
    free_batches(self);
    self->is_sending = true;
    self->first_sent_number = self->last_sent_number + 1;
    self->last_sent_number = self->last_number;
    own_calls_send(&self->calls, "(remote calls)", on_sent, self);
}

/* Adds what has been written to the daemon's batch. */
static bool add_to_batch(router *self, uint64_t to, enum remote_kind kind, uint64_t number,
                         const char *caller)
{
    const control_writer *body = &self->outgoing;
    uint32_t at = 0;
    while (at < self->batches.count && self->batches.items[at].to != to)
        at++;
    if (!self->calls.services || body->out_of_memory ||
        self->unsent_bytes + body->bytes.count > MAX_UNSENT_BYTES ||
        (at == self->batches.count && !array_push(&self->batches, (remote_batch){ .to = to })))
        return false;
    byte_writer *messages = &self->batches.items[at].messages;
    bytes_put_number(messages, kind);
    bytes_put_number(messages, fleet_id(self->manager->fleet));
    bytes_put_number(messages, number);
    bytes_put_text(messages, caller);
    bytes_put_block(messages, body->bytes.items, body->bytes.count);
    self->unsent_bytes += body->bytes.count;
    return true;
}

control_writer *remote_call_begin(router *self, const char *service_name, uint32_t keys)
{
    call_begin(&self->outgoing, service_name, 1, keys + 1);
    control_put_number_entry(&self->outgoing, "routed", 1);
    return &self->outgoing;
}

/* Every call begins with its type and its id. */
void remote_call_begin_copy(router *self, const service_call *call)
{
    const msgpack_object_map *entries = &call->request.root.via.map;
    control_writer *writer = remote_call_begin(self, call->kind->name, entries->size - 2);
    for (uint32_t i = 2; i < entries->size; i++) {
        msgpack_pack_object(&writer->packer, entries->ptr[i].key);
        msgpack_pack_object(&writer->packer, entries->ptr[i].val);
    }
}

static void ignore_reply(void *context, const tw_reply *reply)
{
    (void)context, (void)reply;
}

static void call_here(router *self, const void *bytes, size_t size, const char *caller,
                      reply_handler *handler, void *context)
{
    control_restart(&self->calls.writer);
    control_put_encoded(&self->calls.writer, bytes, size);
    own_calls_send(&self->calls, caller, handler ? handler : ignore_reply, context);
}

void remote_call_send(router *self, uint64_t daemon, const char *caller, reply_handler *handler,
                      void *context)
{
    if (daemon == fleet_id(self->manager->fleet) && !self->outgoing.out_of_memory) {
        call_here(self, self->outgoing.bytes.items, self->outgoing.bytes.count, caller, handler,
                  context);
        return;
    }
    remote_call *call = handler ? malloc(sizeof *call) : NULL;
    bool is_added =
        (call || !handler) && add_to_batch(self, daemon, call ? REMOTE_CALL : REMOTE_ONE_WAY,
                                           ++self->last_number, caller);
    if (is_added && call) {
        *call = (remote_call){ self->newest_call, self->last_number, clock_now_us() + TIMEOUT_US,
                               handler, context };
        self->newest_call = call;
    } else if (handler) {
        tw_reply reply = failure(TW_FAILED, "the server cannot send any more to the others");
        free(call);
        handler(context, &reply);
    }
    flush(self);
}

/* Receiving. */

typedef struct reply_target {
    router *owner;
    uint64_t daemon, number;
} reply_target;

static void send_reply(void *context, const tw_reply *reply)
{
    reply_target *to = context;
    reply_write(&to->owner->outgoing, reply);
    add_to_batch(to->owner, to->daemon, REMOTE_REPLY, to->number, "");
    flush(to->owner);
    free(to);
}

static void take_reply(router *self, const remote_message *arrived)
{
    control_message parsed;
    tw_reply reply;
    if (!control_parse(&parsed, arrived->body.at, arrived->body.left, &(error){ 0 }))
        return;
    if (reply_read(&parsed, &reply))
        finish_calls(self, arrived->number, arrived->number, UINT64_MAX, &reply);
    control_free(&parsed);
}

/* Any role of the database may send a notice, so one must not reach the store or the backends. */
static bool is_for_remote_service(const router *self, byte_reader call)
{
    control_message parsed;
    if (!control_parse(&parsed, call.at, call.left, &(error){ 0 }))
        return false;
    const service *named = services_find(self->calls.services, call_text_at(&parsed, "type"));
    control_free(&parsed);
    return named && named->takes_remote_calls;
}

static void take_call(router *self, const remote_message *arrived)
{
    reply_target *to = NULL;
    if (arrived->kind == REMOTE_CALL) {
        if (!(to = malloc(sizeof *to)))
            return;
        *to = (reply_target){ self, arrived->sender, arrived->number };
    }
    tw_reply refusal = failure(TW_FAILED, "the session's server does not take that call");
    if (is_for_remote_service(self, arrived->body))
        call_here(self, arrived->body.at, arrived->body.left, arrived->caller,
                  to ? send_reply : NULL, to);
    else if (to)
        send_reply(to, &refusal);
}

static void read_batch(router *self, byte_reader rest)
{
    while (rest.left && !rest.failed) {
        remote_message each = { .kind = (enum remote_kind)bytes_get_number(&rest, UINT8_MAX) };
        each.sender = bytes_get_number(&rest, UINT64_MAX);
        each.number = bytes_get_number(&rest, UINT64_MAX);
        each.caller = bytes_get_text(&rest);
        each.body = bytes_get_block(&rest);
        if (rest.failed || each.sender == fleet_id(self->manager->fleet))
            continue;
        if (each.kind == REMOTE_REPLY)
            take_reply(self, &each);
        else if (each.kind < REMOTE_REPLY)
            take_call(self, &each);
    }
}

/* A batch of which a notice was missed is dropped. */
void remote_calls_on_notice(void *context, const char *text)
{
    router *self = context;
    byte_array *bytes = &self->incoming;
    char *rest = "";
    unsigned long offset = text ? strtoul(text, &rest, 10) : 0, total = strtoul(rest, &rest, 10);
    size_t size = 0;
    bytes->count = offset ? bytes->count : 0;
    if (offset != bytes->count || offset >= total || total > 2 * MAX_UNSENT_BYTES ||
        !array_reserve(bytes, total) ||
        sodium_base642bin(bytes->items + offset, total - offset, rest, strlen(rest), " ", &size,
                          NULL, sodium_base64_VARIANT_ORIGINAL) != 0) {
        array_free(bytes);
        return;
    }
    bytes->count += (uint32_t)size;
    if (bytes->count == total) {
        read_batch(self, (byte_reader){ bytes->items, .left = total });
        array_free(bytes);
    }
}

void remote_calls_poll(router *self)
{
    tw_reply reply = failure(TW_OUTCOME_UNKNOWN, "the session's server does not answer");
    finish_calls(self, 0, UINT64_MAX, clock_now_us(), &reply);
}

void remote_calls_close(router *self)
{
    tw_reply reply = failure(TW_OUTCOME_UNKNOWN, "the server is shutting down");
    finish_calls(self, 0, UINT64_MAX, UINT64_MAX, &reply);
    free_batches(self);
    array_free(&self->incoming);
}
