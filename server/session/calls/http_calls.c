/* tw_http. The service checks the request, so that a player's text can only make a call fail. */
#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/session/calls/calls.h"

#include <math.h>

enum { DEFAULT_TIMEOUT_S = 10, MAX_TIMEOUT_S = 60 };

static bool check_request(tw_world *world, const tw_http_request *request)
{
    if (!request->url)
        return ecs_fail(world, "tw_http needs a .url");
    if (request->idempotency_key && strlen(request->idempotency_key) > TW_MAX_NAME)
        return ecs_fail(world, "tw_http takes an idempotency key of up to %d bytes", TW_MAX_NAME);
    return (request->timeout_seconds >= 0 && request->timeout_seconds <= MAX_TIMEOUT_S) ||
           ecs_fail(world, "tw_http takes a timeout of up to %d seconds", MAX_TIMEOUT_S);
}

tw_entity tw_http_sized(tw_world *world, const tw_http_request *request, size_t size)
{
    tw_http_request known = { 0 };
    new_call call;
    if (request && !description_upgrade(&known, sizeof known, request, size))
        return ecs_fail(world, "the request of tw_http " DESCRIPTION_IS_TOO_NEW);
    if (!check_request(world, &known) || !calls_begin(&call, world, "tw_http", "http", 7))
        return 0;

    if (known.idempotency_key && *known.idempotency_key)
        snprintf(call.record.idempotency_key, sizeof call.record.idempotency_key, "%s",
                 known.idempotency_key);
    const char *default_method = known.body ? "POST" : "GET";
    double timeout_s = known.timeout_seconds > 0 ? known.timeout_seconds : DEFAULT_TIMEOUT_S;
    control_put_text_entry(call.writer, "method", known.method ? known.method : default_method);
    control_put_text_entry(call.writer, "url", known.url);
    call_put_texts_entry(call.writer, "arguments", known.arguments);
    call_put_texts_entry(call.writer, "headers", known.headers);
    control_put_text_entry(call.writer, "body", known.body ? known.body : "");
    control_put_text_entry(call.writer, "idempotency_key", call.record.idempotency_key);
    control_put_number_entry(call.writer, "timeout_ms", (uint64_t)ceil(timeout_s * 1000));
    return calls_send(&call);
}
