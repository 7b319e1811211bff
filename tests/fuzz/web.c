/* What the web port reads over TCP, after libmicrohttpd: frames at either end, the answer to an
 * upgrade, paths, and the headers that it parses. */
#include "protocol/websocket/framing.h"
#include "protocol/websocket/upgrade.h"
#include "server/web/origins.h"
#include "server/web/proxies.h"
#include "server/web/static_files.h"
#include "tests/fuzz/script.h"

#include <limits.h>
#include <unistd.h>

enum { MAX_PAYLOAD = 300 };

enum verb { TO_SERVER, TO_CLIENT, RESPONSE, PATH, HEADER, VERBS };

typedef struct endpoint {
    framing frames;
    byte_queue output;
} endpoint;

typedef struct fuzz_state {
    endpoint server, client;
    upgrade_request upgrade;
    bool refused;
} fuzz_state;

static void echo(void *context, const message *item)
{
    endpoint *self = context;
    REQUIRE(item->size <= MAX_PAYLOAD && !self->frames.violation);
    REQUIRE(framing_send(&self->frames, item));
    target_accepted++;
}

static void open_endpoint(endpoint *self, bool is_client)
{
    *self = (endpoint){ 0 };
    REQUIRE(framing_init(&self->frames,
                         &(framing_config){ is_client, MAX_PAYLOAD, &self->output, echo, self }));
}

static void close_endpoint(endpoint *self)
{
    framing_free(&self->frames);
    byte_queue_free(&self->output);
}

static void receive(endpoint *self, const command *next)
{
    framing_receive(&self->frames, next->data, next->size);
    REQUIRE(byte_queue_size(&self->frames.partial) <= 1 + MAX_PAYLOAD);
}

static void read_response(fuzz_state *self, const command *next)
{
    const uint8_t *data = next->data;
    size_t size = next->size;
    if (self->refused || self->upgrade.accepted)
        return;
    self->refused = !upgrade_read_response(&self->upgrade, &data, &size, &(error){ 0 });
    REQUIRE(data + size == next->data + next->size);
    target_accepted += self->upgrade.accepted;
}

static void open_path(const char *path)
{
    static_file file;
    if (*path != '/' || static_file_open(WEB_ROOT, path, &file) != STATIC_FOUND)
        return;
    char link[64], opened[PATH_MAX] = "", root[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file.descriptor);
    REQUIRE(readlink(link, opened, sizeof opened - 1) > 0 && realpath(WEB_ROOT, root));
    REQUIRE(strncmp(opened, root, strlen(root)) == 0 && opened[strlen(root)] == '/');
    close(file.descriptor);
    target_accepted++;
}

static void read_header(const char *value)
{
    const web_config config = { .origins = (const char *[]){ value, NULL },
                                .proxies = (const char *[]){ "10.0.0.0/9", value, NULL } };
    forwarded_client client = { 0 };
    proxy_read_forwarded(&config, value, &client);
    REQUIRE(!client.is_outside || client.is_unknown || !proxy_is_trusted(&config, &client.address));
    target_accepted += (client.is_outside && !client.is_unknown) ||
                       upgrade_accept_key(value, (char[UPGRADE_ACCEPT_SIZE]){ 0 }) ||
                       (origin_check(value, &(error){ 0 }) && origin_is_allowed(&config, value));
}

static void execute(void *context, const command *next)
{
    fuzz_state *self = context;
    if (next->verb == TO_SERVER || next->verb == TO_CLIENT)
        receive(next->verb == TO_SERVER ? &self->server : &self->client, next);
    else if (next->verb == RESPONSE)
        read_response(self, next);
    else if (next->verb == PATH)
        open_path(next->text);
    else
        read_header(next->text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_state self = { .upgrade.accept = "the right key" };
    open_endpoint(&self.server, false);
    open_endpoint(&self.client, true);
    script_run(data, size, VERBS, execute, &self);
    close_endpoint(&self.server);
    close_endpoint(&self.client);
    return 0;
}

static void seed_frames(seed_sink *emit, bool from_client)
{
    static const uint8_t payload[MAX_PAYLOAD];
    endpoint sender;
    open_endpoint(&sender, from_client);
    REQUIRE(
        framing_send(&sender.frames, &(message){ MESSAGE_RELIABLE, .data = payload, MAX_PAYLOAD }));
    REQUIRE(framing_ping(&sender.frames, 1));
    REQUIRE(framing_send(&sender.frames, &(message){ MESSAGE_UNRELIABLE, .data = payload, 9 }));
    REQUIRE(framing_close(&sender.frames));

    script seed = { 0 };
    uint8_t verb = from_client ? TO_SERVER : TO_CLIENT;
    script_add(&seed, verb, byte_queue_front(&sender.output), 3);
    script_add(&seed, verb, byte_queue_front(&sender.output) + 3,
               byte_queue_size(&sender.output) - 3);
    script_emit(&seed, emit);
    close_endpoint(&sender);
}

void target_make_seeds(seed_sink *emit)
{
    static const struct {
        uint8_t verb;
        const char *text;
    } texts[] = {
        { RESPONSE, "HTTP/1.1 101 Switching\r\nSec-WebSocket-Accept: the right key\r\n\r\nmore" },
        { PATH, "//fuzz/web.c" },
        { HEADER, "[2001:db8::1]:443, 192.0.2.1:80,10.1.2.3" },
        { HEADER, "dGhlIHNhbXBsZSBub25jZQ==" },
        { HEADER, "https://game.example:8443" },
    };
    seed_frames(emit, false);
    seed_frames(emit, true);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        script seed = { 0 };
        script_add_text(&seed, texts[i].verb, texts[i].text);
        script_emit(&seed, emit);
    }
}
