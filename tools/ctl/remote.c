#include "tools/ctl/remote.h"

#include <curl/curl.h>
#include <string.h>

/* A reload or a thousand steps may take minutes. */
enum { CONNECT_TIMEOUT_S = 10, TIMEOUT_S = 1200 };

static size_t append_bytes(char *bytes, size_t item_size, size_t size, void *context)
{
    (void)item_size;
    remote_answer *answer = context;
    if (!array_reserve(&answer->text, answer->text.count + size + 1))
        return 0;
    memcpy(answer->text.items + answer->text.count, bytes, size);
    answer->text.count += (uint32_t)size;
    answer->text.items[answer->text.count] = '\0';
    return size;
}

static CURLcode perform(CURL *transfer, const remote_request *request, remote_answer *answer)
{
    struct curl_slist *headers = NULL;
    if (request->body) {
        headers = curl_slist_append(headers, "Content-Type: application/json");
        curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request->body);
    }
    for (const char *const *header = request->headers; header && *header; header++)
        headers = curl_slist_append(headers, *header);
    json_t *url = json_sprintf("http://%s%s", request->address, request->path);

    curl_easy_setopt(transfer, CURLOPT_URL, json_string_value(url));
    curl_easy_setopt(transfer, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(transfer, CURLOPT_PROXY, ""); /* never send the token through a proxy */
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT, (long)TIMEOUT_S);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, append_bytes);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, answer);
    CURLcode code = curl_easy_perform(transfer);
    curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &answer->status);
    curl_slist_free_all(headers);
    json_decref(url);
    return code;
}

bool remote_send(const remote_request *request, remote_answer *answer, error *problem)
{
    *answer = (remote_answer){ 0 };
    append_bytes("", 1, 0, answer);
    CURL *transfer = answer->text.items ? curl_easy_init() : NULL;
    CURLcode code = transfer ? perform(transfer, request, answer) : CURLE_OUT_OF_MEMORY;
    curl_easy_cleanup(transfer);
    return code == CURLE_OK || error_fail(problem, "no answer from a daemon at %.100s: %s",
                                          request->address, curl_easy_strerror(code));
}

json_t *remote_escape(const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    json_t *copy = json_string(escaped);
    curl_free(escaped);
    return copy;
}
