#include "server/hosting/finding/directory.h"

#include "server/calls/store_call.h"
#include "server/directory/code.h"
#include "server/directory/find_request.h"

#include <sodium.h>

enum { POLL_MS = 25, MAX_CODES_TRIED = 8 };

void directory_wake(directory *self)
{
    if (self->calls.services && !uv_is_active((uv_handle_t *)&self->timer))
        uv_timer_start(&self->timer, self->poll, 0, POLL_MS);
}

control_writer *directory_begin_operation(directory *self, const char *operation, uint32_t keys)
{
    control_writer *writer = own_calls_begin(&self->calls, STORE_SERVICE, keys + 2);
    control_put_text_entry(writer, "operation", operation);
    control_put_number_entry(writer, "daemon", self->daemon);
    return writer;
}

uint32_t directory_client_of(const service_call *call)
{
    return (uint32_t)call_get_number(&call->request.root, "connection");
}

void directory_answer(service_call *call, const char *name)
{
    char entry[TW_MAX_NAME + sizeof "{'session':''}"];
    snprintf(entry, sizeof entry, "{\"session\":\"%s\"}", name);
    const tw_row *row = &(tw_row){ name, .value = entry };
    service_call_finish(
        call, &(tw_reply){ .body = name, .body_size = strlen(name), .rows = &row, .row_count = 1 });
}

void directory_refuse(service_call *call, const error *reason)
{
    service_call_finish(call, &(tw_reply){ .outcome = TW_FAILED,
                                           .status = directory_client_of(call) ? reason->cause : 0,
                                           .error = reason->text });
}

/* Creating. */

typedef struct creation {
    directory *owner;
    service_call *call;
    find_request wanted;
    uint32_t codes_tried;
} creation;

static void on_created(void *context, const tw_reply *reply);

static void send_creation(creation *self, const char *name)
{
    char code[CODE_LENGTH + 1];
    if (!name) {
        uint64_t random;
        randombytes_buf(&random, sizeof random);
        code_make(random, code);
        self->codes_tried++;
    }
    control_writer *writer = own_calls_begin(&self->owner->calls, "sessions", 6);
    control_put_text_entry(writer, "operation", "create");
    control_put_text_entry(writer, "session", name ? name : code);
    call_put_texts_entry(writer, "settings", (const char *const *)self->wanted.settings);
    control_put_number_entry(writer, "only_new", !name);
    control_put_number_entry(writer, "for_client", directory_client_of(self->call) != 0);
    control_put_number_entry(writer, "guest_address",
                             call_get_number(&self->call->request.root, "guest_address"));
    own_calls_send(&self->owner->calls, self->call->session, on_created, self);
}

static void on_created(void *context, const tw_reply *reply)
{
    creation *self = context;
    if (reply->conflict && self->codes_tried < MAX_CODES_TRIED) {
        send_creation(self, NULL);
        return;
    }
    error failure;
    error_fail_as(&failure, TW_CAUSE_UNAVAILABLE, "%s", reply->error);
    if (reply->outcome == TW_SUCCEEDED)
        directory_answer(self->call, reply->body);
    else
        directory_refuse(self->call, &failure);
    find_request_free(&self->wanted);
    free(self);
}

void directory_create(directory *self, service_call *call, const char *name)
{
    error problem;
    creation *started = allocate_or_fail(sizeof *started, &problem);
    if (!started ||
        !find_request_read(&started->wanted, call_text_at(&call->request, "find"), &problem)) {
        directory_refuse(call, &problem);
        free(started);
        return;
    }
    started->owner = self;
    started->call = call;
    /* Or one ticket could create any number of sessions, by hanging up before each answer. */
    if (directory_client_of(call) && self->manager->net)
        net_commit_lookup(self->manager->net, directory_client_of(call));
    send_creation(started, name);
}
