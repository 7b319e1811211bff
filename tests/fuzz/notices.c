#include "tests/fuzz/notices.h"

#include <sodium.h>

static void fail_on_call(service *base, service_call *call)
{
    (void)base;
    REQUIRE(!call);
}

void notices_open(router *self, session_manager *manager)
{
    *self = (router){ .manager = manager, .calls.services = manager_services(manager) };
    /* No notice may start an HTTP request, and a fuzzer's URL must never be tried. */
    services_find(self->calls.services, "http")->start = fail_on_call;
}

void notices_close(router *self)
{
    own_calls_close(&self->calls);
    remote_calls_close(self);
    control_writer_free(&self->outgoing);
}

void notices_send_batch(router *self, const command *batch)
{
    size_t capacity = 32 + sodium_base64_encoded_len(batch->size, sodium_base64_VARIANT_ORIGINAL);
    char *text = malloc(capacity);
    REQUIRE(text);
    size_t head = (size_t)snprintf(text, capacity, "0 %zu ", batch->size);
    sodium_bin2base64(text + head, capacity - head, batch->data, batch->size,
                      sodium_base64_VARIANT_ORIGINAL);
    remote_calls_on_notice(self, text);
    free(text);
}

/* Seeds. */

static void add_batch(script *seed, uint8_t verb, uint64_t kind, const control_writer *body)
{
    byte_writer batch = { 0 };
    bytes_put_number(&batch, kind);
    bytes_put_number(&batch, 7); /* the sender */
    bytes_put_number(&batch, 1); /* the call's number */
    bytes_put_text(&batch, "lobby");
    bytes_put_block(&batch, body->bytes.items, body->bytes.count);
    script_add(seed, verb, batch.bytes.items, batch.bytes.count);
    array_free(&batch.bytes);
}

void notices_add_batches(script *seed, uint8_t verb)
{
    enum { ONE_WAY, CALL, REPLY };
    static const char *const operations[] = { "create", "send", "publish" };
    control_writer body = { 0 };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        call_begin(&body, "sessions", 1, 6);
        control_put_text_entry(&body, "operation", operations[i]);
        control_put_text_entry(&body, "session", "cave");
        call_put_texts_entry(&body, "settings", TW_TEXTS("acts=3"));
        control_put_text_entry(&body, "topic", "news");
        control_put_text_entry(&body, "kind", "Shout");
        control_put_text_entry(&body, "value", "{\"words\":\"hi\"}");
        add_batch(seed, verb, i < 2 ? CALL : ONE_WAY, &body);
    }
    call_begin(&body, "http", 1, 0);
    add_batch(seed, verb, CALL, &body);
    const tw_row *rows[] = { &(tw_row){ "key", "{}", .version = 2 } };
    reply_write(&body, &(tw_reply){ .body = "", .rows = rows, .row_count = 1 });
    add_batch(seed, verb, REPLY, &body);
    control_writer_free(&body);
}
