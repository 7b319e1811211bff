#include "protocol/wire/handshake.h"

#include "common/base/text.h"

void hello_write(control_writer *writer, const hello *request)
{
    control_begin(writer, "hello",
                  3U + request->has_guest + (*request->find != 0) + (request->transfers != 0) +
                      features_entry_count(request->features) +
                      login_details_entry_count(&request->details));
    control_put_text_entry(writer, "session", request->session);
    control_put_text_entry(writer, "name", request->name);
    control_put_number_entry(writer, "verify", request->verify);
    if (request->has_guest)
        control_put_bytes_entry(writer, "guest", request->guest, sizeof request->guest);
    if (*request->find)
        control_put_text_entry(writer, "find", request->find);
    if (request->transfers)
        control_put_number_entry(writer, "transfers", request->transfers);
    features_put(writer, request->features);
    login_details_put(writer, &request->details);
}

static bool read_hello_entries(const control_message *parsed, hello *request, error *problem)
{
    const msgpack_object *map = &parsed->root;
    if (!control_is(parsed, "hello"))
        return error_fail(problem, "the first sealed message must be a hello");
    if (!control_get_text(map, "session", request->session, sizeof request->session) ||
        !control_get_text(map, "name", request->name, sizeof request->name))
        return error_fail(
            problem, "the names of the session and the player must be UTF-8 of at most %d bytes",
            TW_MAX_NAME);
    if (!login_details_get(map, &request->details, problem))
        return false;
    if (control_find(map, "find", MSGPACK_OBJECT_STR) &&
        !control_get_text(map, "find", request->find, sizeof request->find))
        return error_fail(problem, "a hello's find must be UTF-8 of at most %d bytes",
                          HELLO_MAX_FIND);

    uint64_t transfers = 0;
    control_get_number(map, "transfers", UINT32_MAX - 1, &transfers);
    request->transfers = (uint32_t)transfers;
    request->verify = control_get_flag(map, "verify");
    request->features = features_get(map);
    size_t guest_size = control_get_bytes(parsed, "guest", request->guest, HELLO_GUEST_BYTES);
    request->has_guest = guest_size == HELLO_GUEST_BYTES;
    return request->has_guest || !guest_size ||
           error_fail(problem, "a hello's guest must be %d bytes", HELLO_GUEST_BYTES);
}

bool hello_read(const void *data, size_t size, hello *request, error *problem)
{
    control_message parsed;
    if (!control_parse(&parsed, data, size, problem))
        return false;
    *request = (hello){ 0 };
    bool read = read_hello_entries(&parsed, request, problem);
    control_free(&parsed);
    return read;
}

static void write_reason(control_writer *writer, const char *type, const error *reason)
{
    control_begin(writer, type, 2);
    control_put_text_entry(writer, "reason", reason->text);
    control_put_number_entry(writer, "cause", reason->cause);
}

void goodbye_write(control_writer *writer, const error *reason)
{
    write_reason(writer, "goodbye", reason);
}

void retry_write(control_writer *writer, const error *reason)
{
    write_reason(writer, "retry", reason);
}

void waiting_write(control_writer *writer, const char *reason)
{
    control_begin(writer, "waiting", 1);
    control_put_text_entry(writer, "reason", reason);
}

void found_write(control_writer *writer, const char *entries)
{
    control_begin(writer, "found", 1);
    control_put_text_entry(writer, "entries", entries);
}

void goodbye_read(const control_message *parsed, error *reason)
{
    const msgpack_object *text = control_find(&parsed->root, "reason", MSGPACK_OBJECT_STR);
    if (text)
        text_copy_printable(reason->text, sizeof reason->text, text->via.str.ptr,
                            text->via.str.size);
    else
        error_set(reason, "the server gave no reason");
    uint64_t cause;
    reason->cause = control_get_number(&parsed->root, "cause", UINT8_MAX, &cause) ? (uint8_t)cause
                                                                                  : TW_CAUSE_OTHER;
}
