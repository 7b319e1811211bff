#include "server/harness/backend.h"

#include "common/cli/clock.h"
#include "server/harness/failure.h"
#include "server/services/http_call.h"
#include "server/services/http_syntax.h"

#include <tickwire/test.h>

/* The request is a copy, so that the test may read it after the call has ended. */
typedef struct backend_call {
    tw_http_request request;
    http_call *transfer; /* NULL once the call has ended */
    control_message texts;
    char url[HTTP_MAX_URL + 1];
    uint8_t bytes[];
} backend_call;

static ARRAY(backend_call *) calls;
static uint32_t calls_given;

void backend_take_call(service *http, service_call *call)
{
    (void)http;
    http_call *transfer = http_call_create(call, &(http_secrets){ 0 }, NULL);
    if (!transfer)
        return;
    error problem;
    backend_call *self = malloc(sizeof *self + call->size);
    test_require_memory(self && array_push(&calls, self));
    memcpy(self->bytes, call->bytes, call->size);
    control_message *texts = &self->texts;
    test_require_memory(control_parse(texts, self->bytes, call->size, &problem) &&
                        http_url_fill(self->url, call_get_text(texts, &texts->root, "url"),
                                      call_get_texts(texts, &texts->root, "arguments"), &problem));
    self->transfer = transfer;
    self->request = (tw_http_request){
        .url = self->url,
        .method = call_get_text(texts, &texts->root, "method"),
        .body = call_get_text(texts, &texts->root, "body"),
        .headers = call_get_texts(texts, &texts->root, "headers"),
        .idempotency_key = call_get_text(texts, &texts->root, "idempotency_key"),
        .timeout_seconds = (double)transfer->timeout_ms / 1000,
    };
}

static void end_call(backend_call *self, CURLcode result, uint32_t status)
{
    http_call_finish_as(self->transfer, result, status, result != CURLE_COULDNT_CONNECT);
    self->transfer = NULL;
}

void backend_expire(void)
{
    for (uint32_t i = 0; i < calls.count; i++) {
        const http_call *transfer = calls.items[i]->transfer;
        if (transfer && http_call_is_overdue(transfer, clock_now_us()))
            end_call(calls.items[i], CURLE_OPERATION_TIMEDOUT, 0);
    }
}

void backend_abort(void)
{
    for (uint32_t i = 0; i < calls.count; i++)
        if (calls.items[i]->transfer)
            end_call(calls.items[i], CURLE_ABORTED_BY_CALLBACK, 0);
}

void backend_free(void)
{
    for (uint32_t i = 0; i < calls.count; i++) {
        control_free(&calls.items[i]->texts);
        free(calls.items[i]);
    }
    array_free(&calls);
}

const tw_http_request *tw_test_next_call(void)
{
    return calls_given < calls.count ? &calls.items[calls_given++]->request : NULL;
}

static backend_call *find_call(const tw_http_request *request)
{
    for (uint32_t i = 0; i < calls.count; i++)
        if (&calls.items[i]->request == request)
            return calls.items[i];
    test_fail("only a call that the game has made can be answered");
}

void tw_test_answer(const tw_http_request *call, uint32_t status, const char *body)
{
    backend_call *self = find_call(call);
    if (!self->transfer)
        test_fail("the call to %.200s has already been answered, or has timed out", self->url);
    if (status && (status < 200 || status > 599))
        test_fail("a status is from 200 to 599, or zero for a backend that is down");
    bool fits = !body || !*body || http_call_add_body(self->transfer, body, strlen(body));
    end_call(self, !status ? CURLE_COULDNT_CONNECT : fits ? CURLE_OK : CURLE_WRITE_ERROR, status);
}
