#include "protocol/wire/handshake.h"

#include "protocol/base/text.h"
#include "protocol/wire/wire.h"

#include <inttypes.h>

void hello_write(message_writer *writer, const hello *greeting)
{
    message_begin(writer, "hello", 4);
    message_put_number_entry(writer, "version", greeting->version);
    message_put_text_entry(writer, "session", greeting->session);
    message_put_text_entry(writer, "name", greeting->name);
    message_put_number_entry(writer, "verify", greeting->verify);
}

static bool read_hello_entries(const message *parsed, hello *greeting, error *problem)
{
    const msgpack_object *map = &parsed->root;
    uint64_t version;
    uint64_t verify;
    if (!message_is(parsed, "hello") || !message_get_number(map, "version", UINT32_MAX, &version))
        return error_fail(problem, "the first message must be a hello with a protocol version");
    if (version != WIRE_VERSION)
        return error_fail(problem, "the client speaks protocol version %" PRIu64 ", the server %d",
                          version, WIRE_VERSION);
    if (!message_get_text(map, "session", greeting->session, sizeof greeting->session) ||
        !message_get_text(map, "name", greeting->name, sizeof greeting->name))
        return error_fail(
            problem, "the names of the session and the player must be UTF-8 of at most %d bytes",
            TW_MAX_NAME);
    greeting->version = (uint32_t)version;
    greeting->verify = message_get_number(map, "verify", 1, &verify) && verify;
    return true;
}

bool hello_read(const void *data, size_t size, hello *greeting, error *problem)
{
    message parsed;
    if (!message_parse(&parsed, data, size, problem))
        return false;
    *greeting = (hello){ 0 };
    bool read = read_hello_entries(&parsed, greeting, problem);
    message_free(&parsed);
    return read;
}

void goodbye_write(message_writer *writer, const char *reason)
{
    message_begin(writer, "goodbye", 1);
    message_put_text_entry(writer, "reason", reason);
}

void goodbye_read(const message *parsed, error *reason)
{
    const msgpack_object *text = message_find(&parsed->root, "reason", MSGPACK_OBJECT_STR);
    if (text)
        text_copy_printable(reason->text, sizeof reason->text, text->via.str.ptr,
                            text->via.str.size);
    else
        error_set(reason, "the server gave no reason");
}
