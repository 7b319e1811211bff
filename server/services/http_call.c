#include "server/services/http_call.h"

#include "server/services/http_syntax.h"

#include <inttypes.h>
#include <sodium.h>
#include <strings.h>

enum { MAX_BODY_BYTES = 1 << 20, MAX_HEADERS = 64, MAX_HEADER_BYTES = 8192 };

static const char *const *texts_of(const http_call *self, const char *key)
{
    return call_get_texts(&self->call->request, &self->call->request.root, key);
}

/* Headers. The first of a name wins, and the host's come first. */

static bool has_header(const http_call *self, const char *name)
{
    size_t length = strlen(name);
    for (const struct curl_slist *line = self->headers; line; line = line->next)
        if (strncasecmp(line->data, name, length) == 0 && strchr(":;", line->data[length]))
            return true;
    return false;
}

static bool add_header(http_call *self, const char *name, const char *value, error *problem)
{
    if (has_header(self, name))
        return true;
    if (!http_is_token(name))
        return error_fail(problem, "a header's name must be letters, digits and dashes");
    if (!http_is_header_value(value))
        return error_fail(problem, "the header %.64s has a control character", name);

    /* To libcurl, "Name:" removes a header, and "Name;" sends an empty one. */
    char line[MAX_HEADER_BYTES + 1];
    bool is_blank = !value[strspn(value, " \t")];
    int length = snprintf(line, sizeof line, is_blank ? "%s;" : "%s: %s", name, value);
    struct curl_slist *longer =
        length <= MAX_HEADER_BYTES ? curl_slist_append(self->headers, line) : NULL;
    sodium_memzero(line, sizeof line);
    if (length > MAX_HEADER_BYTES)
        return error_fail(problem, "the header %.64s is over %d bytes", name, MAX_HEADER_BYTES);
    self->headers = longer ? longer : self->headers;
    return longer || error_fail(problem, "out of memory");
}

static bool is_set_by_libcurl(const char *name)
{
    return strcasecmp(name, "Host") == 0 || strcasecmp(name, "Content-Length") == 0 ||
           strcasecmp(name, "Transfer-Encoding") == 0;
}

static bool add_games_headers(http_call *self, error *problem)
{
    const char *const *texts = texts_of(self, "headers");
    for (uint32_t count = 0; *texts; texts += 2) {
        if (!texts[1])
            return error_fail(problem, "the last header has a name and no value");
        if (++count > MAX_HEADERS)
            return error_fail(problem, "a call may have up to %d headers", MAX_HEADERS);
        if (is_set_by_libcurl(texts[0]))
            return error_fail(problem, "a game cannot set the header %s", texts[0]);
        if (!add_header(self, texts[0], texts[1], problem))
            return false;
    }
    return true;
}

static bool add_secrets(http_call *self, const char *url, const http_secrets *secrets,
                        error *problem)
{
    char *canonical = http_url_canonical(url, problem);
    bool added = canonical;
    for (uint32_t i = 0; added && i < secrets->count; i++)
        added = !http_secret_applies(&secrets->items[i], canonical) ||
                add_header(self, secrets->items[i].name, secrets->items[i].value, problem);
    free(canonical);
    return added;
}

/* The request. */

static bool set_method_and_body(http_call *self, error *problem)
{
    const char *method = call_text_at(&self->call->request, "method"),
               *body = call_text_at(&self->call->request, "body");
    bool is_head = strcmp(method, "HEAD") == 0, only_reads = is_head || strcmp(method, "GET") == 0;
    if (!http_is_token(method))
        return error_fail(problem, "a method must be one word, such as POST");
    if (strlen(body) > MAX_BODY_BYTES)
        return error_fail(problem, "the body is larger than %d bytes", MAX_BODY_BYTES);
    if (only_reads && *body)
        return error_fail(problem, "a %s cannot have a body", method);
    if (only_reads)
        return curl_easy_setopt(self->handle, CURLOPT_NOBODY, (long)is_head) == CURLE_OK;

    curl_easy_setopt(self->handle, CURLOPT_POSTFIELDS, body);
    return add_header(self, "Content-Type", "application/json", problem) &&
           add_header(self, "Idempotency-Key",
                      call_text_at(&self->call->request, "idempotency_key"), problem) &&
           (!curl_easy_setopt(self->handle, CURLOPT_CUSTOMREQUEST, method) ||
            error_fail(problem, "out of memory"));
}

bool http_call_add_body(http_call *self, const char *bytes, size_t count)
{
    self->is_too_large = self->body.count + count > MAX_BODY_BYTES;
    return !self->is_too_large && count && array_append(&self->body, bytes, count);
}

static size_t on_response_bytes(const char *bytes, size_t unit, size_t count, void *context)
{
    (void)unit; /* always 1 */
    return http_call_add_body(context, bytes, count) ? count : 0;
}

/* Redirects are not followed, so a secret goes only where it was meant to. */
static bool set_options(http_call *self, const char *url, const char *ca_file)
{
    CURL *handle = self->handle;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, self);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_response_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, self->details);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L); /* or a timeout waits for a stalled DNS */
    return !curl_easy_setopt(handle, CURLOPT_URL, url) &&
           !curl_easy_setopt(handle, CURLOPT_USERAGENT, "tickwired") &&
           !curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "") &&
           !(ca_file && curl_easy_setopt(handle, CURLOPT_CAINFO, ca_file)) &&
           !self->call->request.out_of_memory;
}

static void destroy(http_call *self)
{
    curl_easy_cleanup(self->handle);
    for (struct curl_slist *line = self->headers; line; line = line->next)
        sodium_memzero(line->data, strlen(line->data));
    curl_slist_free_all(self->headers);
    array_free(&self->body);
    free(self);
}

http_call *http_call_create(service_call *call, const http_secrets *secrets, const char *ca_file)
{
    error problem = *ERROR_OUT_OF_MEMORY;
    char url[HTTP_MAX_URL + 1];
    http_call *self = malloc(sizeof *self);
    if (self) {
        *self = (http_call){ call, .handle = curl_easy_init() };
        control_get_number(&call->request.root, "timeout_ms", UINT32_MAX, &self->timeout_ms);
        if (self->handle &&
            http_url_fill(url, call_text_at(&self->call->request, "url"),
                          texts_of(self, "arguments"), &problem) &&
            add_secrets(self, url, secrets, &problem) && add_games_headers(self, &problem) &&
            set_method_and_body(self, &problem) && set_options(self, url, ca_file))
            return self;
        destroy(self);
    }
    service_call_fail(call, TW_FAILED, "%s", problem.text);
    return NULL;
}

/* The response. */

static void explain_failure(const http_call *self, CURLcode result, error *cause)
{
    if (self->is_too_large)
        error_set(cause, "the response is larger than %d bytes", MAX_BODY_BYTES);
    else if (result == CURLE_OPERATION_TIMEDOUT)
        error_set(cause, "no whole response came in %" PRIu64 " ms", self->timeout_ms);
    else if (result == CURLE_ABORTED_BY_CALLBACK)
        error_set(cause, "the server is shutting down");
    else
        error_set(cause, "%.255s", *self->details ? self->details : curl_easy_strerror(result));
}

bool http_call_is_overdue(const http_call *self, uint64_t now_us)
{
    return now_us - self->call->started_us >= self->timeout_ms * 1000;
}

void http_call_finish_as(http_call *self, CURLcode result, uint32_t status, bool was_sent)
{
    error cause = { 0 };
    tw_reply reply = { .status = status, .error = cause.text };
    if (result != CURLE_OK) {
        reply.outcome = was_sent ? TW_OUTCOME_UNKNOWN : TW_FAILED;
        explain_failure(self, result, &cause);
    } else {
        reply.body = self->body.items;
        reply.body_size = self->body.count;
        if (status / 100 != 2) {
            reply.outcome = status >= 500 ? TW_OUTCOME_UNKNOWN : TW_FAILED;
            error_set(&cause, "the backend answered with the status %u", status);
        }
    }

    /* The handle points into the call, which the loop's thread frees once it is finished. */
    curl_easy_cleanup(self->handle);
    self->handle = NULL;
    service_call_finish(self->call, &reply);
    destroy(self);
}

void http_call_finish(http_call *self, CURLcode result)
{
    long status = 0, sent_bytes = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(self->handle, CURLINFO_REQUEST_SIZE, &sent_bytes);
    http_call_finish_as(self, result, (uint32_t)status, sent_bytes > 0);
}
