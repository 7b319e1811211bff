#include "server/saves/layout.h"

#include "protocol/schema/description.h"
#include "server/saves/element.h"

#include <string.h>

void save_layout_write(control_writer *writer, const tw_component *description)
{
    msgpack_pack_map(&writer->packer, 3);
    control_put_text_entry(writer, "name", description->name);
    control_put_number_entry(writer, "size", description->size);
    control_put_text(writer, "fields");
    msgpack_pack_array(&writer->packer, description->field_count);
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        msgpack_pack_map(&writer->packer, field.of ? 5 : 4);
        control_put_text_entry(writer, "name", field.name);
        control_put_text_entry(writer, "type", description_type_name(field.type));
        control_put_number_entry(writer, "offset", field.offset);
        control_put_number_entry(writer, "size", field.size);
        if (field.of) {
            control_put_text(writer, "of");
            save_layout_write(writer, field.of);
        }
    }
}

void *save_allocate(save_memory *memory, size_t size)
{
    /* A zone aligns to less than a pointer in some versions of msgpack-c. */
    char *block = msgpack_zone_malloc_no_align(memory->zone, size + alignof(max_align_t));
    memory->out_of_memory |= !block;
    return block ? memset(block + (0 - (uintptr_t)block) % alignof(max_align_t), 0, size) : NULL;
}

const char *save_copy_text(save_memory *memory, const msgpack_object *object)
{
    if (!object || object->type != MSGPACK_OBJECT_STR)
        return NULL;
    char *text = save_allocate(memory, (size_t)object->via.str.size + 1);
    if (text && object->via.str.size)
        memcpy(text, object->via.str.ptr, object->via.str.size);
    return text;
}

static bool read_size(const msgpack_object *map, const char *key, uint32_t *size)
{
    uint64_t number = 0;
    bool found = control_get_number(map, key, DESCRIPTION_MAX_SIZE, &number);
    *size = (uint32_t)number;
    return found;
}

static const tw_component *read_struct(save_memory *memory, const msgpack_object *map);

static bool read_field(save_memory *memory, const msgpack_object *map, tw_field *field)
{
    char type[8];
    if (!control_get_text(map, "type", type, sizeof type))
        return false;
    for (uint32_t known = TW_BOOL; known <= TW_STRUCT; known++)
        if (strcmp(type, description_type_name(known)) == 0)
            field->type = known;
    field->name = save_copy_text(memory, control_find(map, "name", MSGPACK_OBJECT_STR));
    field->of = read_struct(memory, control_find(map, "of", MSGPACK_OBJECT_MAP));
    return read_size(map, "offset", &field->offset) && read_size(map, "size", &field->size);
}

/* The recursion is no deeper than msgpack-c nests. */
static const tw_component *read_struct(save_memory *memory, const msgpack_object *map)
{
    const msgpack_object *list = map ? control_find(map, "fields", MSGPACK_OBJECT_ARRAY) : NULL;
    if (!list || list->via.array.size > DESCRIPTION_MAX_FIELDS)
        return NULL;
    uint32_t count = list->via.array.size;
    tw_component *layout = save_allocate(memory, sizeof *layout);
    tw_field *fields = save_allocate(memory, count * sizeof *fields);
    if (!layout || !fields)
        return NULL;

    const char *name = save_copy_text(memory, control_find(map, "name", MSGPACK_OBJECT_STR));
    *layout = (tw_component){ TW_DESCRIBE_(name, fields, count, 0, 1) };
    for (uint32_t i = 0; i < count; i++)
        if (!read_field(memory, &list->via.array.ptr[i], &fields[i]))
            return NULL;
    return read_size(map, "size", &layout->size) ? layout : NULL;
}

const tw_component *save_layout_read(save_memory *memory, const msgpack_object *map)
{
    error problem;
    const tw_component *layout = read_struct(memory, map);
    return layout && description_check(layout, &problem) ? layout : NULL;
}
