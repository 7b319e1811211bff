/* One HTTP call, as a libcurl handle. The call's keys are "method", "url", "arguments", "headers",
 * "body", "idempotency_key" and "timeout_ms", as in tw_http_request. */
#ifndef SERVER_SERVICES_HTTP_TRANSFER_H
#define SERVER_SERVICES_HTTP_TRANSFER_H

#include "server/services/http_secrets.h"
#include "server/services/service.h"

#include <curl/curl.h>

typedef struct http_transfer {
    service_call *call;
    CURL *handle; /* whose CURLINFO_PRIVATE is the transfer */
    uint64_t timeout_ms;
    uint32_t index; /* for its owner */

    struct curl_slist *headers;
    ARRAY(char) body; /* of the response */
    bool is_too_large;
    char details[CURL_ERROR_SIZE];
} http_transfer;

/* NULL if the request is bad, and then the call has been finished. `ca_file` is optional. */
http_transfer *http_transfer_create(service_call *call, const http_secrets *secrets,
                                    const char *ca_file);

/* Finishes the call by libcurl's result, and frees the transfer. */
void http_transfer_finish(http_transfer *self, CURLcode result);

bool http_transfer_is_overdue(const http_transfer *self, uint64_t now_us);

/* For a response that does not come through libcurl. The first is false if it grows too large. */
bool http_transfer_add_body(http_transfer *self, const char *bytes, size_t count);
void http_transfer_conclude(http_transfer *self, CURLcode result, uint32_t status, bool was_sent);

#endif
