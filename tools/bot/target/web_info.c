#include "tools/bot/target/web_info.h"

#include <curl/curl.h>
#include <jansson.h>
#include <sodium.h>
#include <string.h>

enum { TIMEOUT_MS = 10000 };

typedef struct body {
    char bytes[4096];
    size_t size;
} body;

static size_t on_body(char *bytes, size_t one, size_t size, void *context)
{
    (void)one;
    body *self = context;
    if (size > sizeof self->bytes - self->size)
        return 0;
    memcpy(self->bytes + self->size, bytes, size);
    self->size += size;
    return size;
}

static bool get(const char *scheme, const host_port *server, const char *ca_file, body *reply,
                error *problem)
{
    char url[sizeof server->host + 64], cause[CURL_ERROR_SIZE] = "out of memory";
    snprintf(url, sizeof url, "%s://%s:%u/tickwire/info", scheme, server->host, server->port);
    reply->size = 0;
    CURL *request = curl_easy_init();
    curl_easy_setopt(request, CURLOPT_URL, url);
    curl_easy_setopt(request, CURLOPT_PROXY, ""); /* the datagrams will take none */
    curl_easy_setopt(request, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    curl_easy_setopt(request, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(request, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(request, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(request, CURLOPT_ERRORBUFFER, cause);
    if (ca_file) {
        curl_easy_setopt(request, CURLOPT_CAINFO, ca_file);
        curl_easy_setopt(request, CURLOPT_CAPATH, NULL);
    }
    CURLcode result = curl_easy_perform(request);
    curl_easy_cleanup(request);
    return result == CURLE_OK || error_fail(problem, "%s", cause);
}

static bool read_hashes(const json_t *hashes, web_info *info)
{
    for (; info->hashes.count < json_array_size(hashes); info->hashes.count++) {
        const json_t *hex = json_array_get(hashes, info->hashes.count);
        if (info->hashes.count == WEBTRANSPORT_MAX_HASHES ||
            json_string_length(hex) != 2 * WEBTRANSPORT_HASH_BYTES ||
            sodium_hex2bin(info->hashes.items[info->hashes.count], WEBTRANSPORT_HASH_BYTES,
                           json_string_value(hex), json_string_length(hex), NULL, NULL, NULL) != 0)
            return false;
    }
    return true;
}

static bool parse(const body *reply, web_info *info, error *problem)
{
    json_t *root = json_loadb(reply->bytes, reply->size, 0, NULL), *hashes = NULL;
    int port = 0;
    *info = (web_info){ 0 };
    bool read =
        !json_unpack(root, "{s:{s:i,s?o}}", "webtransport", "port", &port, "hashes", &hashes) &&
        port > 0 && port <= UINT16_MAX && read_hashes(hashes, info);
    info->port = (uint16_t)port;
    json_decref(root);
    return read || error_fail(problem, "its answer offers no WebTransport");
}

/* Plain HTTP goes first, because a server without TLS may wait for ever on a TLS greeting. */
bool web_info_fetch(const host_port *server, const char *ca_file, web_info *info, error *problem)
{
    body reply;
    error plain;
    if (get("http", server, NULL, &reply, &plain) && parse(&reply, info, &plain) &&
        !(ca_file && info->hashes.count))
        return true;
    if (get("https", server, ca_file, &reply, problem) && parse(&reply, info, problem))
        return true;
    return error_fail(problem, "cannot get /tickwire/info from %.60s:%u: %s", server->host,
                      server->port, problem->text);
}
