#include "server/services/own_calls.h"

typedef struct own_call {
    service_caller caller;
    char name[TW_MAX_NAME + 1];
    reply_handler *handler;
    void *context;
    struct own_call *older, **link; /* which points at this one */
} own_call;

static void finish(own_call *call, const tw_reply *reply)
{
    *call->link = call->older;
    if (call->older)
        call->older->link = call->link;
    call->handler(call->context, reply);
    free(call);
}

static tw_reply failure(enum tw_outcome outcome, const char *cause)
{
    return (tw_reply){ .outcome = outcome, .error = cause, .body = "" };
}

static void take_reply(void *context, tw_entity id, const message *item)
{
    (void)id;
    control_message parsed;
    tw_reply reply;
    bool is_parsed = item && control_parse(&parsed, item->data, item->size, &(error){ 0 });
    if (!is_parsed || !reply_read(&parsed, &reply))
        reply = failure(TW_OUTCOME_UNKNOWN, "the server is out of memory");
    finish(context, &reply);
    if (is_parsed)
        control_free(&parsed);
}

control_writer *own_calls_begin(own_calls *self, const char *service_name, uint32_t keys)
{
    call_begin(&self->writer, service_name, 1, keys);
    return &self->writer;
}

void own_calls_send(own_calls *self, const char *name, reply_handler *handler, void *context)
{
    own_call *call = self->services && !self->writer.out_of_memory ? malloc(sizeof *call) : NULL;
    if (!call) {
        tw_reply reply = failure(TW_FAILED, self->services ? "the server is out of memory"
                                                           : "the server is shutting down");
        if (!self->services)
            control_writer_free(&self->writer);
        handler(context, &reply);
        return;
    }
    *call = (own_call){ { call->name, take_reply, call, .is_unlimited = true },
                        .handler = handler,
                        context,
                        self->newest,
                        &self->newest };
    snprintf(call->name, sizeof call->name, "%s", name);
    if (self->newest)
        self->newest->link = &call->older;
    self->newest = call;
    message item = control_as_message(&self->writer);
    services_call(self->services, &call->caller, &item);
}

void own_calls_close(own_calls *self)
{
    services *all = self->services;
    tw_reply reply = failure(TW_OUTCOME_UNKNOWN, "the server is shutting down");
    self->services = NULL;
    for (own_call *call = self->newest, *older; call; call = older) {
        older = call->older;
        services_forget(all, &call->caller);
        finish(call, &reply);
    }
    control_writer_free(&self->writer);
}
