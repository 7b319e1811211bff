#include "server/saves/layout.h"

#include "protocol/schema/description.h"

#include <string.h>

static const char *const type_names[] = {
    [TW_BOOL] = "bool",     [TW_I8] = "i8",         [TW_I16] = "i16", [TW_I32] = "i32",
    [TW_I64] = "i64",       [TW_U8] = "u8",         [TW_U16] = "u16", [TW_U32] = "u32",
    [TW_U64] = "u64",       [TW_F32] = "f32",       [TW_F64] = "f64", [TW_QUAT] = "quat",
    [TW_STRING] = "string", [TW_STRUCT] = "struct",
};

const char *layout_type_name(uint32_t type)
{
    return type_names[type];
}

void layout_write(message_writer *writer, const tw_component *description)
{
    msgpack_pack_map(&writer->packer, 3);
    message_put_text_entry(writer, "name", description->name);
    message_put_number_entry(writer, "size", description->size);
    message_put_text(writer, "fields");
    msgpack_pack_array(&writer->packer, description->field_count);
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        msgpack_pack_map(&writer->packer, field.of ? 5 : 4);
        message_put_text_entry(writer, "name", field.name);
        message_put_text_entry(writer, "type", type_names[field.type]);
        message_put_number_entry(writer, "offset", field.offset);
        message_put_number_entry(writer, "size", field.size);
        if (field.of) {
            message_put_text(writer, "of");
            layout_write(writer, field.of);
        }
    }
}

void *layout_allocate(layout_reader *reader, size_t size)
{
    /* A zone aligns to less than a pointer in some versions of msgpack-c. */
    char *block = msgpack_zone_malloc_no_align(reader->zone, size + alignof(max_align_t));
    reader->out_of_memory |= !block;
    return block ? memset(block + (0 - (uintptr_t)block) % alignof(max_align_t), 0, size) : NULL;
}

const char *layout_read_text(layout_reader *reader, const msgpack_object *object)
{
    if (!object || object->type != MSGPACK_OBJECT_STR)
        return NULL;
    char *text = layout_allocate(reader, (size_t)object->via.str.size + 1);
    if (text && object->via.str.size)
        memcpy(text, object->via.str.ptr, object->via.str.size);
    return text;
}

static bool read_size(const msgpack_object *map, const char *key, uint32_t *size)
{
    uint64_t number = 0;
    bool found = message_get_number(map, key, DESCRIPTION_MAX_SIZE, &number);
    *size = (uint32_t)number;
    return found;
}

static const tw_component *read_struct(layout_reader *reader, const msgpack_object *map);

static bool read_field(layout_reader *reader, const msgpack_object *map, tw_field *field)
{
    char type[8];
    if (!message_get_text(map, "type", type, sizeof type))
        return false;
    for (uint32_t known = TW_BOOL; known <= TW_STRUCT; known++)
        if (strcmp(type, type_names[known]) == 0)
            field->type = known;
    field->name = layout_read_text(reader, message_find(map, "name", MSGPACK_OBJECT_STR));
    field->of = read_struct(reader, message_find(map, "of", MSGPACK_OBJECT_MAP));
    return read_size(map, "offset", &field->offset) && read_size(map, "size", &field->size);
}

/* The recursion is no deeper than msgpack-c nests. */
static const tw_component *read_struct(layout_reader *reader, const msgpack_object *map)
{
    const msgpack_object *list = map ? message_find(map, "fields", MSGPACK_OBJECT_ARRAY) : NULL;
    if (!list || list->via.array.size > DESCRIPTION_MAX_FIELDS)
        return NULL;
    uint32_t count = list->via.array.size;
    tw_component *layout = layout_allocate(reader, sizeof *layout);
    tw_field *fields = layout_allocate(reader, count * sizeof *fields);
    if (!layout || !fields)
        return NULL;

    const char *name = layout_read_text(reader, message_find(map, "name", MSGPACK_OBJECT_STR));
    *layout = (tw_component){ TW_DESCRIBE_(name, fields, count, 0, 1) };
    for (uint32_t i = 0; i < count; i++)
        if (!read_field(reader, &list->via.array.ptr[i], &fields[i]))
            return NULL;
    return read_size(map, "size", &layout->size) ? layout : NULL;
}

const tw_component *layout_read(layout_reader *reader, const msgpack_object *map)
{
    error problem;
    const tw_component *layout = read_struct(reader, map);
    return layout && description_check(layout, &problem) ? layout : NULL;
}
