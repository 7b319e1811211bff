/* One HTTP call, as a libcurl handle. The call's keys are "method", "url", "arguments", "headers",
 * "body", "idempotency_key" and "timeout_ms", as in tw_http_request. */
#ifndef SERVER_SERVICES_HTTP_CALL_H
#define SERVER_SERVICES_HTTP_CALL_H

#include "server/services/http_secrets.h"
#include "server/services/service.h"

#include <curl/curl.h>

typedef struct http_call {
    service_call *call;
    CURL *handle; /* whose CURLINFO_PRIVATE is this */
    uint64_t timeout_ms;
    uint32_t index; /* for its owner */

    struct curl_slist *headers;
    ARRAY(char) body; /* of the response */
    bool is_too_large;
    char details[CURL_ERROR_SIZE];
} http_call;

/* NULL if the request is bad, and then the call has been finished. `ca_file` is optional. */
http_call *http_call_create(service_call *call, const http_secrets *secrets, const char *ca_file);

/* Finishes the call by libcurl's result, and frees this. */
void http_call_finish(http_call *self, CURLcode result);

bool http_call_is_overdue(const http_call *self, uint64_t now_us);

/* For a response that does not come through libcurl. The first is false if it grows too large. */
bool http_call_add_body(http_call *self, const char *bytes, size_t count);
void http_call_finish_as(http_call *self, CURLcode result, uint32_t status, bool was_sent);

#endif
