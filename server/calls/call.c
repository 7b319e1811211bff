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

void *call_allocate(control_message *parsed, size_t size)
{
    void *memory = msgpack_zone_malloc(&parsed->zone, size);
    parsed->out_of_memory |= !memory;
    return memory;
}

static const char *copy_text(control_message *parsed, const msgpack_object *text)
{
    if (!text || text->type != MSGPACK_OBJECT_STR || !text->via.str.size)
        return "";
    char *copy = call_allocate(parsed, (size_t)text->via.str.size + 1);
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
    const char **copy = call_allocate(parsed, (count + 1) * sizeof *copy);
    if (!copy)
        return none;
    for (size_t i = 0; i < count; i++)
        copy[i] = copy_text(parsed, &list->via.array.ptr[i]);
    copy[count] = NULL;
    return copy;
}

const char *call_copy_text(control_message *parsed, const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = call_allocate(parsed, size);
    return copy ? memcpy(copy, text, size) : "";
}

msgpack_object_array call_get_array(const msgpack_object *map, const char *key)
{
    const msgpack_object *list = control_find(map, key, MSGPACK_OBJECT_ARRAY);
    return list ? list->via.array : (msgpack_object_array){ 0 };
}

void call_put_integer_entry(control_writer *writer, const char *key, int64_t integer)
{
    control_put_text(writer, key);
    msgpack_pack_int64(&writer->packer, integer);
}

int64_t call_get_integer(const msgpack_object *map, const char *key)
{
    const msgpack_object *negative = control_find(map, key, MSGPACK_OBJECT_NEGATIVE_INTEGER);
    return negative ? negative->via.i64 : (int64_t)call_get_number(map, key);
}

uint64_t call_get_number(const msgpack_object *map, const char *key)
{
    uint64_t number = 0;
    control_get_number(map, key, UINT64_MAX, &number);
    return number;
}

static void write_rows(control_writer *writer, const tw_reply *reply)
{
    control_put_text(writer, "rows");
    msgpack_pack_array(&writer->packer, reply->row_count);
    for (uint32_t i = 0; i < reply->row_count; i++) {
        const tw_row *row = reply->rows[i];
        msgpack_pack_map(&writer->packer, 5);
        control_put_text_entry(writer, "key", row->key);
        control_put_text_entry(writer, "value", row->value);
        control_put_number_entry(writer, "version", row->version);
        call_put_integer_entry(writer, "score", row->score);
        control_put_number_entry(writer, "rank", row->rank);
    }
}

static void read_rows(control_message *parsed, tw_reply *reply)
{
    const msgpack_object *list = control_find(&parsed->root, "rows", MSGPACK_OBJECT_ARRAY);
    uint32_t count = list ? list->via.array.size : 0;
    if (!count)
        return;
    tw_row *rows = call_allocate(parsed, count * sizeof *rows);
    const tw_row **pointers = call_allocate(parsed, count * sizeof(tw_row *));
    if (!rows || !pointers)
        return;
    for (uint32_t i = 0; i < count; i++) {
        const msgpack_object *map = &list->via.array.ptr[i];
        rows[i] = (tw_row){ .key = call_get_text(parsed, map, "key"),
                            .value = call_get_text(parsed, map, "value"),
                            .version = call_get_number(map, "version"),
                            .score = call_get_integer(map, "score"),
                            .rank = call_get_number(map, "rank") };
        pointers[i] = &rows[i];
    }
    reply->rows = pointers;
    reply->row_count = count;
}

void reply_write(control_writer *writer, const tw_reply *reply)
{
    call_begin(writer, "reply", reply->call, 6);
    control_put_number_entry(writer, "outcome", reply->outcome);
    control_put_number_entry(writer, "status", reply->status);
    control_put_text_entry(writer, "error", reply->error ? reply->error : "");
    control_put_text(writer, "body");
    msgpack_pack_str_with_body(&writer->packer, reply->body, reply->body_size);
    control_put_number_entry(writer, "conflict", reply->conflict != 0);
    write_rows(writer, reply);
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
                         .idempotency_key = "",
                         .conflict = control_get_flag(map, "conflict") };
    read_rows(parsed, reply);
    return !parsed->out_of_memory;
}
