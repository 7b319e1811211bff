#include "server/services/http.h"

#include "common/base/text.h"
#include "common/cli/clock.h"
#include "server/services/call_inbox.h"
#include "server/services/http_call.h"

#include <errno.h>
#include <unistd.h>
#include <uv.h>

/* Calls beyond these wait for a connection, within their own timeouts. */
enum { MAX_CONNECTIONS = 256, MAX_CONNECTIONS_TO_HOST = 64 };

enum { DEADLINE_CHECK_MS = 20, IDLE_MS = 60000 };

typedef struct http_service {
    service base;
    const char *ca_file;
    http_secrets secrets;

    CURLM *multi; /* NULL until the thread runs */
    uv_thread_t thread;
    ARRAY(http_call *) calls; /* the thread's own */
    call_inbox inbox;
} http_service;

/* The thread. */

static void begin_call(http_service *self, service_call *call)
{
    http_call *http = http_call_create(call, &self->secrets, self->ca_file);
    if (!http)
        return;
    http->index = self->calls.count;
    if (array_reserve(&self->calls, self->calls.count + 1) &&
        curl_multi_add_handle(self->multi, http->handle) == CURLM_OK)
        self->calls.items[self->calls.count++] = http;
    else
        http_call_finish(http, CURLE_OUT_OF_MEMORY);
}

static void end_call(http_service *self, http_call *http, CURLcode result)
{
    http_call *last = self->calls.items[--self->calls.count];
    self->calls.items[last->index = http->index] = last;
    curl_multi_remove_handle(self->multi, http->handle);
    http_call_finish(http, result);
}

static void end_completed(http_service *self)
{
    for (const CURLMsg *done; (done = curl_multi_info_read(self->multi, &(int){ 0 }));) {
        char *http;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &http);
        end_call(self, (http_call *)http, done->data.result);
    }
}

/* libcurl's own timeout does not count the wait for a connection. */
static void end_overdue(http_service *self)
{
    uint64_t now_us = clock_now_us();
    for (uint32_t i = self->calls.count; i-- > 0;)
        if (http_call_is_overdue(self->calls.items[i], now_us))
            end_call(self, self->calls.items[i], CURLE_OPERATION_TIMEDOUT);
}

static void run(void *context)
{
    http_service *self = context;
    for (;;) {
        call_queue incoming;
        bool is_open = call_inbox_take(&self->inbox, &incoming);
        for (service_call *call; (call = call_queue_pop(&incoming));)
            begin_call(self, call);
        if (!is_open)
            break;
        curl_multi_perform(self->multi, &(int){ 0 });
        end_completed(self);
        end_overdue(self);
        curl_multi_poll(self->multi, NULL, 0, self->calls.count ? DEADLINE_CHECK_MS : IDLE_MS,
                        NULL);
    }
    while (self->calls.count)
        end_call(self, self->calls.items[0], CURLE_ABORTED_BY_CALLBACK);
}

/* The loop's side. */

/* The slow part of libcurl's start is left to the thread's first curl_easy_init. */
static bool start_thread(http_service *self)
{
    self->multi = curl_multi_init();
    if (!self->multi)
        return false;
    curl_multi_setopt(self->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)MAX_CONNECTIONS);
    curl_multi_setopt(self->multi, CURLMOPT_MAX_HOST_CONNECTIONS, (long)MAX_CONNECTIONS_TO_HOST);
    if (uv_thread_create(&self->thread, run, self) == 0)
        return true;
    curl_multi_cleanup(self->multi);
    self->multi = NULL;
    return false;
}

/* Without the arguments, the query or any password, which may each be private. */
static void summarise(service_call *call)
{
    control_message *request = &call->request;
    const char *url = call_text_at(request, "url");
    const char *scheme_end = strstr(url, "://");
    const char *authority = scheme_end ? scheme_end + strlen("://") : url;
    const char *path = authority + strcspn(authority, "/?#");
    for (const char *at = authority; at < path; at++)
        if (*at == '@')
            url = at + 1;
    char line[sizeof call->summary];
    snprintf(line, sizeof line, "%s %.*s", call_text_at(request, "method"), (int)strcspn(url, "?#"),
             url);
    text_copy_printable(call->summary, sizeof call->summary, line, strlen(line));
}

static void start(service *base, service_call *call)
{
    http_service *self = (http_service *)base;
    summarise(call);
    if (!self->multi && !start_thread(self)) {
        service_call_fail(call, TW_FAILED, "cannot start the thread for HTTP");
        return;
    }
    if (call_inbox_put(&self->inbox, call))
        curl_multi_wakeup(self->multi);
}

static void destroy(service *base)
{
    http_service *self = (http_service *)base;
    if (self->multi) {
        call_inbox_close(&self->inbox);
        curl_multi_wakeup(self->multi);
        uv_thread_join(&self->thread);
        curl_multi_cleanup(self->multi);
    }
    array_free(&self->calls);
    http_secrets_free(&self->secrets);
    free(self);
}

static bool read_files(http_service *self, const http_config *config, error *problem)
{
    if (config->ca_file && access(config->ca_file, R_OK) != 0)
        return error_fail(problem, "cannot read %.100s: %s", config->ca_file, strerror(errno));
    return !config->secrets_file ||
           http_secrets_read(&self->secrets, config->secrets_file, problem);
}

service *http_service_create(const http_config *config, error *problem)
{
    http_service *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (http_service){ { "http", start, .destroy = destroy }, .ca_file = config->ca_file };
    self->inbox = CALL_INBOX_EMPTY;
    if (read_files(self, config, problem))
        return &self->base;
    destroy(&self->base);
    return NULL;
}
