#include "protocol/wire/join.h"

#include "protocol/wire/wire.h"

uint32_t login_details_entry_count(const login_details *details)
{
    return (details->client_version[0] ? 1U : 0U) + (details->token[0] ? 1U : 0U);
}

void login_details_put(control_writer *writer, const login_details *details)
{
    if (details->client_version[0])
        control_put_text_entry(writer, "client_version", details->client_version);
    if (details->token[0])
        control_put_text_entry(writer, "token", details->token);
}

static bool get_optional_text(const msgpack_object *map, const char *key, char *text,
                              size_t capacity, error *problem)
{
    text[0] = '\0';
    return !control_find(map, key, MSGPACK_OBJECT_STR) ||
           control_get_text(map, key, text, capacity) ||
           error_fail(problem, "a login's %s must be UTF-8 of at most %zu bytes", key,
                      capacity - 1);
}

bool login_details_get(const msgpack_object *map, login_details *details, error *problem)
{
    return get_optional_text(map, "client_version", details->client_version,
                             sizeof details->client_version, problem) &&
           get_optional_text(map, "token", details->token, sizeof details->token, problem);
}

bool join_write(message_batch *inbox, uint32_t connection, uint64_t time_us,
                const join_request *request)
{
    control_writer writer = { 0 };
    control_begin(&writer, "join",
                  8U + (request->next_transfer != 0) + features_entry_count(request->features) +
                      login_details_entry_count(&request->details));
    control_put_text_entry(&writer, "id", request->id);
    control_put_text_entry(&writer, "name", request->name);
    control_put_text_entry(&writer, "data", request->data);
    control_put_number_entry(&writer, "login", request->login);
    control_put_number_entry(&writer, "resuming", request->resuming);
    control_put_number_entry(&writer, "verify", request->verify);
    control_put_number_entry(&writer, "max_packet_size", request->max_packet_size);
    control_put_number_entry(&writer, "transport", request->transport);
    if (request->next_transfer)
        control_put_number_entry(&writer, "next_transfer", request->next_transfer);
    features_put(&writer, request->features);
    login_details_put(&writer, &request->details);
    message open = { MESSAGE_OPEN, connection, time_us, writer.bytes.items, writer.bytes.count };
    bool added = !writer.out_of_memory && message_batch_add(inbox, &open);
    control_writer_free(&writer);
    return added;
}

bool join_read(const message *open, join_request *request, error *problem)
{
    control_message parsed;
    if (!control_parse(&parsed, open->data, open->size, problem))
        return false;
    const msgpack_object *map = &parsed.root;
    uint64_t size = 0, via = 0, next_transfer = 0;
    *request = (join_request){ .resuming = control_get_flag(map, "resuming"),
                               .verify = control_get_flag(map, "verify"),
                               .features = features_get(map) };
    bool read = control_get_text(map, "id", request->id, sizeof request->id) &&
                control_get_text(map, "name", request->name, sizeof request->name) &&
                control_get_text(map, "data", request->data, sizeof request->data) &&
                login_details_get(map, &request->details, problem) &&
                control_get_number(map, "login", UINT64_MAX, &request->login) &&
                control_get_number(map, "max_packet_size", UINT32_MAX, &size) &&
                control_get_number(map, "transport", TRANSPORT_KINDS - 1, &via);
    control_get_number(map, "next_transfer", UINT32_MAX, &next_transfer);
    request->next_transfer = (uint32_t)next_transfer;
    request->transport = (transport_kind)via;
    request->max_packet_size = (uint32_t)size;
    control_free(&parsed);
    return (read && size >= WIRE_MIN_PACKET) ||
           error_fail(problem, "the join request is malformed");
}
