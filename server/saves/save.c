/* Opens and checks a save. After that, every index and size in it can be trusted. */
#include "server/saves/save.h"

#include "protocol/codec/attributes.h"
#include "protocol/schema/description.h"
#include "server/saves/checksum.h"
#include "server/saves/retained.h"
#include "server/saves/zero_runs.h"

#include <errno.h>
#include <inttypes.h>

static bool read_numbers(const msgpack_object *object, save_numbers *numbers)
{
    if (!object || object->type != MSGPACK_OBJECT_BIN)
        return false;
    *numbers = (save_numbers){ object->via.bin.ptr, object->via.bin.size / 4 };
    return object->via.bin.size % 4 == 0;
}

static bool read_indices(const save *self, const msgpack_object *object, save_numbers *indices)
{
    if (!read_numbers(object, indices))
        return false;
    for (uint32_t i = 0; i < indices->count; i++)
        if (!save_is_alive(self, save_number(*indices, i)))
            return false;
    return true;
}

static bool read_label(save *self)
{
    const msgpack_object *game = control_find(&self->parsed.root, "game", MSGPACK_OBJECT_STR);
    const msgpack_object *kept = control_find(&self->parsed.root, "kept", MSGPACK_OBJECT_BOOLEAN);
    const msgpack_object *list = control_find(&self->parsed.root, "settings", MSGPACK_OBJECT_ARRAY);
    if (!kept || !list)
        return false;
    size_t count = list->via.array.size;
    const char **settings = zone_allocate(&self->parsed.zone, (count + 1) * sizeof *settings);
    for (size_t i = 0; settings && i < count; i++) {
        settings[i] = zone_copy_text(&self->parsed.zone, &list->via.array.ptr[i]);
        if (!settings[i])
            return false;
    }
    self->label = (save_label){ zone_copy_text(&self->parsed.zone, game), settings,
                                .kept = kept->via.boolean };
    control_get_number(&self->parsed.root, "game_version", UINT64_MAX, &self->label.game_version);
    const msgpack_object *exact = control_find(&self->parsed.root, "exact", MSGPACK_OBJECT_BIN);
    if (exact) {
        self->label.exact = (const uint8_t *)exact->via.bin.ptr;
        self->label.exact_size = exact->via.bin.size;
    }
    return settings && self->label.game &&
           control_get_number(&self->parsed.root, "tick", UINT64_MAX, &self->tick) &&
           control_get_number(&self->parsed.root, "random", UINT64_MAX, &self->random_state);
}

static bool read_entities(save *self)
{
    save_numbers *generations = &self->generations;
    const msgpack_object *alive = control_find(&self->parsed.root, "alive", MSGPACK_OBJECT_BIN);
    if (!read_numbers(control_find(&self->parsed.root, "generations", MSGPACK_OBJECT_BIN),
                      generations) ||
        !alive || alive->via.bin.size != (generations->count + 7) / 8)
        return false;
    self->alive = (const uint8_t *)alive->via.bin.ptr;
    return true;
}

static bool read_names(save *self)
{
    const msgpack_object *map = control_find(&self->parsed.root, "names", MSGPACK_OBJECT_MAP);
    for (uint32_t i = 0; map && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->val.type != MSGPACK_OBJECT_POSITIVE_INTEGER || entry->val.via.u64 > UINT32_MAX)
            return false;
        saved_name name = { zone_copy_text(&self->parsed.zone, &entry->key),
                            (uint32_t)entry->val.via.u64 };
        if (!name.text || !save_is_alive(self, name.entity) || !array_push(&self->names, name))
            return false;
    }
    return map;
}

/* What they unpack to counts towards the size of the save. */
static const char *read_runs(save *self, const msgpack_object *runs, uint64_t size)
{
    const uint8_t *packed = runs ? (const uint8_t *)runs->via.bin.ptr : NULL;
    self->unpacked_size += size;
    if (!runs || self->unpacked_size > SAVE_MAX_BYTES ||
        !zero_runs_unpack(NULL, size, packed, runs->via.bin.size))
        return NULL;
    char *values = zone_allocate(&self->parsed.zone, size);
    if (values)
        zero_runs_unpack(values, size, packed, runs->via.bin.size);
    return values;
}

static const char *read_values(save *self, const msgpack_object *map, uint64_t size)
{
    const msgpack_object *values = control_find(map, "values", MSGPACK_OBJECT_BIN);
    if (!values)
        return read_runs(self, control_find(map, "runs", MSGPACK_OBJECT_BIN), size);
    return values->via.bin.size != size ? NULL : size ? values->via.bin.ptr : "";
}

static bool read_component(save *self, const msgpack_object *map, bool is_retained)
{
    const msgpack_object *layout = control_find(map, "layout", MSGPACK_OBJECT_MAP);
    saved_component found = { .is_retained = is_retained,
                              .whole = !is_retained || control_get_flag(map, "whole"),
                              .superseded = is_retained && control_get_flag(map, "superseded") };
    found.layout = attributes_read(layout, FORMAT_SAVE, &self->parsed.zone, &(error){ 0 });
    if (!found.layout ||
        !read_indices(self, control_find(map, "entities", MSGPACK_OBJECT_BIN), &found.entities))
        return false;
    found.values = read_values(self, map, (uint64_t)found.entities.count * found.layout->size);
    return found.values && array_push(&self->components, found);
}

static bool read_components(save *self)
{
    const msgpack_object *list =
        control_find(&self->parsed.root, "components", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++)
        if (!read_component(self, &list->via.array.ptr[i], false))
            return false;
    return list && list->via.array.size <= TW_MAX_COMPONENTS;
}

static bool read_relation(save *self, const msgpack_object *name, const msgpack_object *ends,
                          saved_relation found)
{
    found.name = zone_copy_text(&self->parsed.zone, name);
    return description_is_name(found.name) && read_indices(self, ends, &found.ends) &&
           found.ends.count % 2 == 0 && array_push(&self->relations, found);
}

static bool read_pairs(save *self)
{
    const msgpack_object *map = control_find(&self->parsed.root, "pairs", MSGPACK_OBJECT_MAP);
    for (uint32_t i = 0; map && i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (!read_relation(self, &entry->key, &entry->val, (saved_relation){ 0 }))
            return false;
    }
    return map && map->via.map.size <= TW_MAX_RELATIONS;
}

static bool read_retained_components(save *self)
{
    const msgpack_object *list =
        control_find(&self->parsed.root, "retained_components", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++)
        if (!read_component(self, &list->via.array.ptr[i], true))
            return false;
    return !list || list->via.array.size <= RETAINED_MAX_LAYOUTS;
}

static bool read_retained_pairs(save *self)
{
    const msgpack_object *list =
        control_find(&self->parsed.root, "retained_pairs", MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const msgpack_object *map = &list->via.array.ptr[i];
        saved_relation found = { .is_retained = true,
                                 .superseded = control_get_flag(map, "superseded") };
        if (!read_relation(self, control_find(map, "name", MSGPACK_OBJECT_STR),
                           control_find(map, "pairs", MSGPACK_OBJECT_BIN), found))
            return false;
    }
    return !list || list->via.array.size <= RETAINED_MAX_RELATIONS;
}

/* Returns the name of the first part that cannot be read, or NULL. */
static const char *read_parts(save *self)
{
    return !read_label(self)                 ? "heading"
           : !read_entities(self)            ? "entities"
           : !read_names(self)               ? "names"
           : !read_components(self)          ? "components"
           : !read_pairs(self)               ? "pairs"
           : !read_retained_components(self) ? "retained components"
           : !read_retained_pairs(self)      ? "retained pairs"
                                             : NULL;
}

#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

static save_status read_save(save *self, error *problem)
{
    uint64_t version = 0;
    control_get_number(&self->parsed.root, "version", UINT64_MAX, &version);
    if (!control_is(&self->parsed, SAVE_TYPE) || !version)
        return FAIL(SAVE_DAMAGED, problem, "it is not a save");
    /* This comes before the checksum, which a later version may compute differently. */
    if (version > SAVE_VERSION)
        return FAIL(SAVE_NEWER, problem,
                    "it is of version %" PRIu64 ", and this program reads up to version %d",
                    version, SAVE_VERSION);
    if (!checksum_matches(&self->bytes))
        return FAIL(SAVE_DAMAGED, problem, "its checksum is wrong");
    errno = 0;
    const char *bad_part = read_parts(self);
    if (!bad_part)
        return SAVE_VALID;
    if (errno == ENOMEM)
        return FAIL(SAVE_NO_MEMORY, problem, "out of memory");
    return FAIL(SAVE_DAMAGED, problem, "the part that holds its %s makes no sense", bad_part);
}

save_status save_open(save *self, save_bytes *bytes, error *problem)
{
    *self = (save){ .bytes = *bytes };
    *bytes = (save_bytes){ 0 };
    if (!control_parse(&self->parsed, self->bytes.items, self->bytes.count, problem)) {
        /* Bytes with the right checksum fail to parse only when memory runs out. */
        bool is_intact = checksum_matches(&self->bytes);
        array_free(&self->bytes);
        return is_intact ? FAIL(SAVE_NO_MEMORY, problem, "out of memory")
                         : FAIL(SAVE_DAMAGED, problem, "it is cut short, or is not a save");
    }
    save_status status = read_save(self, problem);
    if (status != SAVE_VALID)
        save_close(self);
    return status;
}

void save_close(save *self)
{
    array_free(&self->components);
    array_free(&self->relations);
    array_free(&self->names);
    control_free(&self->parsed);
    array_free(&self->bytes);
}

void save_warn(save_listener listener, const char *format, ...)
{
    char line[512];
    FORMAT_ARGUMENTS(line, format);
    if (listener.warn)
        listener.warn(listener.context, line);
}

bool save_fail_as_world(tw_world *world, error *problem)
{
    const char *cause = tw_world_error(world);
    return error_fail(problem, "%s", cause ? cause : "the world refused it");
}
