#include "server/calls/call.h"

void call_begin(control_writer *writer, const char *service, tw_entity id, uint32_t keys)
{
    control_begin(writer, service, keys + 1);
    control_put_number_entry(writer, "id", id);
}

void call_put_texts_entry(control_writer *writer, const char *key, const char *const *texts)
{
    size_t count = 0;
    while (texts && texts[count])
        count++;
    control_put_text(writer, key);
    msgpack_pack_array(&writer->packer, count);
    for (size_t i = 0; i < count; i++)
        control_put_text(writer, texts[i]);
}

static const char *copy_text(control_message *parsed, const msgpack_object *text)
{
    if (!text || text->type != MSGPACK_OBJECT_STR || !text->via.str.size)
        return "";
    char *copy = msgpack_zone_malloc(&parsed->zone, (size_t)text->via.str.size + 1);
    parsed->out_of_memory |= !copy;
    if (!copy)
        return "";
    memcpy(copy, text->via.str.ptr, text->via.str.size);
    copy[text->via.str.size] = '\0';
    return copy;
}

const char *call_get_text(control_message *parsed, const msgpack_object *map, const char *key)
{
    return copy_text(parsed, control_find(map, key, MSGPACK_OBJECT_STR));
}

const char *const *call_get_texts(control_message *parsed, const msgpack_object *map,
                                  const char *key)
{
    static const char *const none[] = { NULL };
    const msgpack_object *list = control_find(map, key, MSGPACK_OBJECT_ARRAY);
    size_t count = list ? list->via.array.size : 0;
    const char **copy = msgpack_zone_malloc(&parsed->zone, (count + 1) * sizeof *copy);
    parsed->out_of_memory |= !copy;
    if (!copy)
        return none;
    for (size_t i = 0; i < count; i++)
        copy[i] = copy_text(parsed, &list->via.array.ptr[i]);
    copy[count] = NULL;
    return copy;
}

void reply_write(control_writer *writer, const tw_reply *reply)
{
    call_begin(writer, "reply", reply->call, 4);
    control_put_number_entry(writer, "outcome", reply->outcome);
    control_put_number_entry(writer, "status", reply->status);
    control_put_text_entry(writer, "error", reply->error ? reply->error : "");
    control_put_text(writer, "body");
    msgpack_pack_str_with_body(&writer->packer, reply->body, reply->body_size);
}

bool reply_read(control_message *parsed, tw_reply *reply)
{
    const msgpack_object *map = &parsed->root;
    const msgpack_object *body = control_find(map, "body", MSGPACK_OBJECT_STR);
    uint64_t id, outcome, status;
    if (!body || !control_get_number(map, "id", UINT64_MAX, &id) ||
        !control_get_number(map, "outcome", TW_OUTCOME_UNKNOWN, &outcome) ||
        !control_get_number(map, "status", UINT32_MAX, &status))
        return false;
    *reply = (tw_reply){ .call = id,
                         .outcome = (uint32_t)outcome,
                         .status = (uint32_t)status,
                         .error = call_get_text(parsed, map, "error"),
                         .body = copy_text(parsed, body),
                         .body_size = body->via.str.size,
                         .idempotency_key = "" };
    return !parsed->out_of_memory;
}
