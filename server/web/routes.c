#include "server/web/routes.h"

#include "protocol/websocket/upgrade.h"
#include "protocol/wire/wire.h"
#include "server/web/origins.h"
#include "server/web/proxies.h"
#include "server/web/static_files.h"

#include <jansson.h>
#include <unistd.h>

#define OWN_FOLDER "/tickwire"

static const char *header(const web_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static bool header_has(const web_request *request, const char *name, const char *part)
{
    const char *value = header(request, name);
    return value && strcasestr(value, part);
}

static bool is_own_path(const web_request *request)
{
    return strncmp(request->path, OWN_FOLDER "/", strlen(OWN_FOLDER "/")) == 0;
}

/* Responding. Any response may be NULL, when memory has run out. */

static struct MHD_Response *with_header(struct MHD_Response *response, const char *name,
                                        const char *value)
{
    if (response && value)
        MHD_add_response_header(response, name, value);
    return response;
}

static enum MHD_Result queue(const web_request *request, unsigned status,
                             struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    enum MHD_Result queued = MHD_queue_response(request->connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

/* A browser asks each time whether its copy is still good, so an edit shows at the next reload. */
static enum MHD_Result respond(const web_request *request, unsigned status,
                               struct MHD_Response *response)
{
    const char *origin = header(request, "Origin");
    with_header(response, "Cache-Control", "no-cache");
    with_header(response, "X-Content-Type-Options", "nosniff");
    if (is_own_path(request)) {
        with_header(response, "Vary", "Origin");
        if (origin_is_allowed(request->site->config, origin))
            with_header(response, "Access-Control-Allow-Origin", origin);
    }
    return queue(request, status, response);
}

static struct MHD_Response *create_text(const char *media_type, const char *text)
{
    return with_header(
        MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY),
        "Content-Type", media_type);
}

static struct MHD_Response *create_plain(const char *text)
{
    return create_text("text/plain; charset=utf-8", text);
}

static enum MHD_Result refuse(const web_request *request, unsigned status, const char *text)
{
    return respond(request, status, create_plain(text));
}

/* Files. */

/* The location is relative, so it is right behind a proxy, and cannot name another host. */
static enum MHD_Result redirect_to_folder(const web_request *request)
{
    const char *query = request->target + strcspn(request->target, "?"), *name = query;
    while (name > request->target && name[-1] != '/')
        name--;
    char *location;
    if (asprintf(&location, "./%.*s/%s", (int)(query - name), name, query) < 0)
        return MHD_NO;
    struct MHD_Response *response = with_header(create_plain(""), "Location", location);
    free(location);
    return respond(request, MHD_HTTP_FOUND, response);
}

static enum MHD_Result serve_file(const web_request *request, const char *root, const char *path)
{
    static_file file;
    static_result result = static_file_open(root, path, &file);
    if (result == STATIC_MISSING)
        return refuse(request, MHD_HTTP_NOT_FOUND, "There is no such file.\n");
    if (result == STATIC_NEEDS_SLASH)
        return redirect_to_folder(request);

    struct MHD_Response *response = MHD_create_response_from_fd64(file.size, file.descriptor);
    if (!response)
        close(file.descriptor);
    with_header(response, "Content-Type", file.media_type);
    with_header(response, "ETag", file.etag);
    bool unchanged = header_has(request, "If-None-Match", file.etag);
    return respond(request, unchanged ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, response);
}

static enum MHD_Result serve_client(const web_request *request)
{
    const char *root = request->site->config->client_root;
    if (access(root, F_OK) != 0)
        return refuse(request, MHD_HTTP_NOT_FOUND,
                      "This build of Tickwire has no client for browsers. Install what the "
                      "manual's page on installing lists for it, and build again.\n");
    return serve_file(request, root, request->path + strlen(OWN_FOLDER));
}

static enum MHD_Result serve_game(const web_request *request)
{
    const char *root = request->site->config->root;
    if (!root)
        return refuse(request, MHD_HTTP_NOT_FOUND,
                      "This game has no page. Put an index.html in a folder named web beside the "
                      "game's file, or name another folder with --web-root.\n");
    return serve_file(request, root, request->path);
}

/* What a client needs in order to connect. */

static json_t *describe_webtransport(const web_site *site)
{
    certificate_hashes hashes = certificates_hashes(site->certificates);
    json_t *list = hashes.count ? json_array() : NULL;
    for (uint32_t i = 0; i < hashes.count; i++)
        json_array_append_new(list, json_string(hashes.hex[i]));
    return json_pack("{s:i, s:o*}", "port", site->webtransport_port, "hashes", list);
}

/* Whoever needs a proxy to reach a port on loopback cannot reach its UDP, and should not wait. */
static bool offers_webtransport(const web_request *request)
{
    return request->site->webtransport_port &&
           !(request->site->is_on_loopback && header(request, "X-Forwarded-For"));
}

static enum MHD_Result serve_info(const web_request *request)
{
    const web_site *site = request->site;
    json_t *info = json_pack("{s:o*}", "webtransport",
                             offers_webtransport(request) ? describe_webtransport(site) : NULL);
    char *text = json_dumps(info, JSON_COMPACT);
    struct MHD_Response *response = text ? create_text("application/json", text) : NULL;
    free(text);
    json_decref(info);
    return respond(request, MHD_HTTP_OK, response);
}

/* The WebSocket. */

typedef struct forwarded_search {
    const web_config *config;
    forwarded_client client;
} forwarded_search;

static enum MHD_Result read_forwarded(void *context, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind;
    forwarded_search *search = context;
    if (value && strcasecmp(name, "X-Forwarded-For") == 0)
        proxy_read_forwarded(search->config, value, &search->client);
    return MHD_YES;
}

static forwarded_client find_client(const web_request *request)
{
    forwarded_search search = { request->site->config,
                                { .address = request->from->client.address } };
    if (proxy_is_trusted(search.config, &search.client.address))
        MHD_get_connection_values(request->connection, MHD_HEADER_KIND, read_forwarded, &search);
    return search.client;
}

/* The relay goes on without libmicrohttpd. */
static void on_upgraded(void *context, struct MHD_Connection *connection, void *request_context,
                        const char *extra, size_t extra_size, MHD_socket socket,
                        struct MHD_UpgradeResponseHandle *handle)
{
    (void)context, (void)connection, (void)request_context, (void)socket;
    (void)extra, (void)extra_size; /* a client may send nothing until it is answered */
    MHD_upgrade_action(handle, MHD_UPGRADE_ACTION_CLOSE);
}

static enum MHD_Result open_websocket(const web_request *request)
{
    const char *origin = header(request, "Origin"), *key = header(request, "Sec-WebSocket-Key");
    const char *version = header(request, "Sec-WebSocket-Version");
    char accept[UPGRADE_ACCEPT_SIZE];
    if (!header_has(request, "Upgrade", "websocket") || strcmp(request->method, "GET") != 0 ||
        !version || strcmp(version, "13") != 0 || !key || !upgrade_accept_key(key, accept))
        return respond(request, MHD_HTTP_UPGRADE_REQUIRED,
                       with_header(create_plain("This path is for a WebSocket. A proxy must pass "
                                                "the Upgrade header on.\n"),
                                   "Sec-WebSocket-Version", "13"));
    if (!origin_is_allowed(request->site->config, origin)) {
        refusal_log_write(request->refusals,
                          "refused a WebSocket from a page of %.200s, which is no --web-origin",
                          origin);
        return refuse(request, MHD_HTTP_FORBIDDEN, "Pages of this origin may not connect.\n");
    }
    forwarded_client client = find_client(request);
    if (client.is_unknown)
        return refuse(request, MHD_HTTP_BAD_REQUEST, "X-Forwarded-For must list IP addresses.\n");

    struct MHD_Response *response = MHD_create_response_for_upgrade(on_upgraded, NULL);
    with_header(response, "Upgrade", "websocket");
    with_header(response, "Sec-WebSocket-Accept", accept);
    if (queue(request, MHD_HTTP_SWITCHING_PROTOCOLS, response) != MHD_YES)
        return MHD_NO;
    request->from->client.address = client.address;
    request->from->upgrading = true;
    return MHD_YES;
}

enum MHD_Result routes_answer(const web_request *request)
{
    size_t length = MHD_http_unescape(request->path);
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return respond(request, MHD_HTTP_METHOD_NOT_ALLOWED,
                       with_header(create_plain("This port takes only GET and HEAD.\n"), "Allow",
                                   "GET, HEAD"));
    if (request->path[0] != '/' || length != strlen(request->path))
        return refuse(request, MHD_HTTP_BAD_REQUEST, "The path is malformed.\n");
    if (strcmp(request->path, WIRE_WEB_PATH) == 0)
        return open_websocket(request);
    if (strcmp(request->path, OWN_FOLDER "/info") == 0)
        return serve_info(request);
    return is_own_path(request) ? serve_client(request) : serve_game(request);
}
