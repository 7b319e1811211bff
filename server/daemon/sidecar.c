#include "server/daemon/sidecar.h"

#include "common/base/array.h"
#include "common/cli/options.h"

#include <string.h>

#define PORT_VARIABLE "AGONES_SDK_HTTP_PORT"

enum { TIMEOUT_MS = 2000, MAX_ANSWER_BYTES = 4 << 20, HTTP_SUCCESS = 200 };

typedef ARRAY(char) answer_text;

bool sidecar_init(sidecar *self, error *problem)
{
    *self = (sidecar){ 0 };
    const char *port = getenv(PORT_VARIABLE);
    if (!port)
        return error_fail(problem, "--agones needs " PORT_VARIABLE ", which Agones sets");
    if (!option_assign(&(option_spec){ .count = &self->port, .min = 1, .max = UINT16_MAX }, port,
                       problem))
        return error_fail(problem, "bad " PORT_VARIABLE ": %s", problem->text);
    self->handle = curl_easy_init();
    self->headers = curl_slist_append(NULL, "Content-Type: application/json");
    return (self->handle && self->headers) || error_fail(problem, "out of memory");
}

void sidecar_free(sidecar *self)
{
    curl_easy_cleanup(self->handle);
    curl_slist_free_all(self->headers);
}

static size_t take_bytes(const char *bytes, size_t unit, size_t count, void *context)
{
    (void)unit; /* always 1 */
    answer_text *text = context;
    if (!count || text->count + count > MAX_ANSWER_BYTES ||
        !array_reserve(text, text->count + count))
        return 0;
    memcpy(text->items + text->count, bytes, count);
    text->count += (uint32_t)count;
    return count;
}

static CURLcode perform(sidecar *self, const char *method, const char *path, const char *body,
                        answer_text *text)
{
    char url[128];
    snprintf(url, sizeof url, "http://127.0.0.1:%u%s", self->port, path);
    CURL *handle = self->handle;
    curl_easy_reset(handle);
    curl_easy_setopt(handle, CURLOPT_URL, url);
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, text);
    if (body)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body);
    return curl_easy_perform(handle);
}

json_t *sidecar_call(sidecar *self, const char *method, const char *path, const char *body,
                     error *problem)
{
    answer_text text = { 0 };
    CURLcode result = perform(self, method, path, body, &text);
    long status = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    json_t *answer = json_loadb(text.items, text.count, 0, NULL);
    array_free(&text);
    if (result == CURLE_OK && status == HTTP_SUCCESS)
        return answer ? answer : json_object();

    const char *message = json_string_value(json_object_get(answer, "message"));
    if (result != CURLE_OK)
        error_set(problem, "%s %s: %s", method, path, curl_easy_strerror(result));
    else
        error_set(problem, "%s %s: status %ld %.150s", method, path, status,
                  message ? message : "");
    json_decref(answer);
    return NULL;
}
