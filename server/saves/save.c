/* Opens a save. Once it is found sound, every index and size in it can be trusted. */
#include "server/saves/save.h"

#include "server/saves/checksum.h"
#include "server/saves/layout.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct reader {
    save *into;
    const msgpack_object *root;
    save_memory memory;
} reader;

static bool got_memory(reader *self, bool got)
{
    self->memory.out_of_memory |= !got;
    return got;
}

static bool read_numbers(const msgpack_object *object, save_numbers *numbers)
{
    if (!object || object->type != MSGPACK_OBJECT_BIN)
        return false;
    *numbers = (save_numbers){ object->via.bin.ptr, object->via.bin.size / 4 };
    return object->via.bin.size % 4 == 0;
}

static bool read_indices(const reader *self, const msgpack_object *object, save_numbers *indices)
{
    if (!read_numbers(object, indices))
        return false;
    for (uint32_t i = 0; i < indices->count; i++)
        if (!save_is_alive(self->into, save_number(*indices, i)))
            return false;
    return true;
}

static bool read_label(reader *self)
{
    const msgpack_object *game = control_find(self->root, "game", MSGPACK_OBJECT_STR);
    const msgpack_object *kept = control_find(self->root, "kept", MSGPACK_OBJECT_BOOLEAN);
    const msgpack_object *list = control_find(self->root, "settings", MSGPACK_OBJECT_ARRAY);
    if (!kept || !list)
        return false;
    size_t count = list->via.array.size;
    const char **settings = save_allocate(&self->memory, (count + 1) * sizeof *settings);
    for (size_t i = 0; settings && i < count; i++) {
        settings[i] = save_copy_text(&self->memory, &list->via.array.ptr[i]);
        if (!settings[i])
            return false;
    }
    self->into->label =
        (save_label){ save_copy_text(&self->memory, game), settings, kept->via.boolean };
    return settings && self->into->label.game &&
           control_get_number(self->root, "tick", UINT64_MAX, &self->into->tick) &&
           control_get_number(self->root, "random", UINT64_MAX, &self->into->random_state);
}

static bool read_entities(reader *self)
{
    save_numbers *generations = &self->into->generations;
    const msgpack_object *alive = control_find(self->root, "alive", MSGPACK_OBJECT_BIN);
    if (!read_numbers(control_find(self->root, "generations", MSGPACK_OBJECT_BIN), generations) ||
        !alive || alive->via.bin.size != (generations->count + 7) / 8)
        return false;
    self->into->alive = (const uint8_t *)alive->via.bin.ptr;
    return true;
}

static bool read_names(reader *self)
{
    const msgpack_object *map = control_find(self->root, "names", MSGPACK_OBJECT_MAP);
    for (uint32_t i = 0; map && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->val.type != MSGPACK_OBJECT_POSITIVE_INTEGER || entry->val.via.u64 > UINT32_MAX)
            return false;
        saved_name name = { save_copy_text(&self->memory, &entry->key),
                            (uint32_t)entry->val.via.u64 };
        if (!name.text || !save_is_alive(self->into, name.entity) ||
            !got_memory(self, array_push(&self->into->names, name)))
            return false;
    }
    return map;
}

static bool read_component(reader *self, const msgpack_object *map)
{
    const msgpack_object *values = control_find(map, "values", MSGPACK_OBJECT_BIN);
    saved_component found = { .layout = save_layout_read(
                                  &self->memory, control_find(map, "layout", MSGPACK_OBJECT_MAP)) };
    if (!found.layout || !values ||
        !read_indices(self, control_find(map, "entities", MSGPACK_OBJECT_BIN), &found.holders))
        return false;
    found.values = values->via.bin.ptr;
    return values->via.bin.size == (uint64_t)found.holders.count * found.layout->size &&
           got_memory(self, array_push(&self->into->components, found));
}

static bool read_components(reader *self)
{
    const msgpack_object *list = control_find(self->root, "components", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++)
        if (!read_component(self, &list->via.array.ptr[i]))
            return false;
    return list && list->via.array.size <= TW_MAX_COMPONENTS;
}

static bool read_pairs(reader *self)
{
    const msgpack_object *map = control_find(self->root, "pairs", MSGPACK_OBJECT_MAP);
    for (uint32_t i = 0; map && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        saved_relation found = { .name = save_copy_text(&self->memory, &entry->key) };
        if (!found.name || !read_indices(self, &entry->val, &found.ends) || found.ends.count % 2 ||
            !got_memory(self, array_push(&self->into->relations, found)))
            return false;
    }
    return map && map->via.map.size <= TW_MAX_RELATIONS;
}

static save_status read_parts(save *self, error *problem)
{
    static const struct {
        const char *name;
        bool (*read)(reader *self);
    } parts[] = {
        { "heading", read_label },         { "entities", read_entities }, { "names", read_names },
        { "components", read_components }, { "pairs", read_pairs },
    };
    reader reading = { self, &self->parsed.root, { .zone = &self->parsed.zone } };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].read(&reading))
            continue;
        if (reading.memory.out_of_memory) {
            error_set(problem, "out of memory");
            return SAVE_NO_MEMORY;
        }
        error_set(problem, "the part that holds its %s makes no sense", parts[i].name);
        return SAVE_DAMAGED;
    }
    return SAVE_VALID;
}

static save_status judge(save *self, error *problem)
{
    uint64_t version = 0;
    control_get_number(&self->parsed.root, "version", UINT64_MAX, &version);
    if (!control_is(&self->parsed, SAVE_TYPE) || !version) {
        error_set(problem, "it is not a save");
        return SAVE_DAMAGED;
    }
    /* Before the checksum, which a later version may work out in another way. */
    if (version > SAVE_VERSION) {
        error_set(problem, "it is of version %" PRIu64 ", and this program reads up to version %d",
                  version, SAVE_VERSION);
        return SAVE_NEWER;
    }
    if (!checksum_holds(&self->bytes)) {
        error_set(problem, "its checksum is wrong");
        return SAVE_DAMAGED;
    }
    return read_parts(self, problem);
}

save_status save_open(save *self, save_bytes *bytes, error *problem)
{
    *self = (save){ .bytes = *bytes };
    *bytes = (save_bytes){ 0 };
    if (!control_parse(&self->parsed, self->bytes.items, self->bytes.count, problem)) {
        /* Sound bytes fail to parse only for want of memory. */
        bool is_whole = checksum_holds(&self->bytes);
        error_set(problem, is_whole ? "out of memory" : "it is cut short, or is not a save");
        array_free(&self->bytes);
        return is_whole ? SAVE_NO_MEMORY : SAVE_DAMAGED;
    }
    save_status verdict = judge(self, problem);
    if (verdict != SAVE_VALID)
        save_close(self);
    return verdict;
}

void save_close(save *self)
{
    array_free(&self->components);
    array_free(&self->relations);
    array_free(&self->names);
    control_free(&self->parsed);
    array_free(&self->bytes);
}

void save_tell(save_listener listener, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (listener.hear)
        listener.hear(listener.context, line);
}
