/* Writes a world as a save. Values are stored as they are in memory, beside a layout that names
 * their fields, so a capture is mostly block copies. */
#include "protocol/codec/attributes.h"
#include "server/ecs/host.h"
#include "server/saves/checksum.h"

/* Writes a key and reserves `size` bytes for its value. Returns their offset. */
static size_t reserve_entry(control_writer *writer, const char *key, size_t size)
{
    control_put_text(writer, key);
    msgpack_pack_bin(&writer->packer, size);
    size_t start = writer->bytes.count;
    if (size > SAVE_MAX_BYTES || !array_reserve(&writer->bytes, start + size))
        writer->out_of_memory = true;
    else
        writer->bytes.count += (uint32_t)size;
    return start;
}

static void put_label(control_writer *writer, const save_label *label)
{
    size_t count = 0;
    while (label->settings && label->settings[count])
        count++;
    control_put_text_entry(writer, "game", label->game);
    control_put_text(writer, "settings");
    msgpack_pack_array(&writer->packer, count);
    for (size_t i = 0; i < count; i++)
        control_put_text(writer, label->settings[i]);
    control_put_text(writer, "kept");
    (label->kept ? msgpack_pack_true : msgpack_pack_false)(&writer->packer);
}

static void put_entities(control_writer *writer, tw_world *world)
{
    uint32_t bound = ecs_index_bound(world);
    size_t generations_at = reserve_entry(writer, "generations", bound * sizeof(uint32_t));
    size_t alive_at = reserve_entry(writer, "alive", (bound + 7) / 8);
    if (writer->out_of_memory)
        return;
    uint8_t *generations = writer->bytes.items + generations_at;
    uint8_t *alive = memset(writer->bytes.items + alive_at, 0, (bound + 7) / 8);

    ARRAY(tw_entity) named = { 0 };
    for (uint32_t index = 0; index < bound; index++) {
        tw_entity id = ecs_id_at(world, index);
        uint32_t generation = ecs_generation(id);
        memcpy(generations + index * sizeof generation, &generation, sizeof generation);
        if (!ecs_alive(world, id))
            continue;
        alive[index / 8] |= (uint8_t)(1 << index % 8);
        if (tw_entity_name(world, id) && !array_push(&named, id))
            writer->out_of_memory = true;
    }
    control_put_text(writer, "names");
    msgpack_pack_map(&writer->packer, named.count);
    for (uint32_t i = 0; i < named.count; i++)
        control_put_number_entry(writer, tw_entity_name(world, named.items[i]),
                                 ecs_index(named.items[i]));
    array_free(&named);
}

typedef struct column_copy {
    const tw_component *component;
    uint8_t *indices, *values;
} column_copy;

static void copy_chunk(tw_chunk *chunk)
{
    column_copy *copy = chunk->context;
    uint8_t *indices = copy->indices;
    for (uint32_t i = 0; i < chunk->count; i++, indices += sizeof(uint32_t))
        memcpy(indices, &(uint32_t){ ecs_index(chunk->entities[i]) }, sizeof(uint32_t));
    copy->indices = indices;

    size_t size = (size_t)chunk->count * copy->component->size;
    if (size)
        memcpy(copy->values, tw_chunk_read(chunk, copy->component), size);
    copy->values += size;
}

static void put_component(control_writer *writer, tw_world *world, const tw_component *component)
{
    size_t count = tw_component_count(world, component);
    msgpack_pack_map(&writer->packer, 3);
    control_put_text(writer, "layout");
    attributes_write(writer, component, FORMAT_SAVE);
    size_t indices_at = reserve_entry(writer, "entities", count * sizeof(uint32_t));
    size_t values_at = reserve_entry(writer, "values", count * component->size);
    if (writer->out_of_memory)
        return;

    column_copy copy = { component, writer->bytes.items + indices_at,
                         writer->bytes.items + values_at };
    uint64_t kind = component->size ? TW_TERM_READ : TW_TERM_HAS;
    if (!tw_each(world, .run = copy_chunk, .terms = TW_TERMS({ component, kind }),
                 .context = &copy))
        writer->out_of_memory = true;
}

static bool is_saved(tw_world *world, const tw_component *component)
{
    return !component->transient && tw_component_count(world, component);
}

static void put_components(control_writer *writer, tw_world *world)
{
    size_t count = 0;
    for (uint32_t i = 0; i < ecs_component_count(world); i++)
        count += is_saved(world, ecs_component_at(world, i));
    control_put_text(writer, "components");
    msgpack_pack_array(&writer->packer, count);
    for (uint32_t i = 0; i < ecs_component_count(world); i++)
        if (is_saved(world, ecs_component_at(world, i)))
            put_component(writer, world, ecs_component_at(world, i));
}

static void put_pairs(control_writer *writer, const tw_world *world)
{
    ecs_pairs pairs = { 0 };
    control_put_text(writer, "pairs");
    msgpack_pack_map(&writer->packer, ecs_relation_count(world));
    for (uint32_t i = 0; i < ecs_relation_count(world); i++) {
        pairs.count = 0;
        writer->out_of_memory |= !ecs_list_pairs(world, i, &pairs);
        control_put_text(writer, ecs_relation_at(world, i)->name);
        msgpack_pack_bin_with_body(&writer->packer, pairs.items, pairs.count * sizeof(ecs_pair));
    }
    array_free(&pairs);
}

/* The bytes of the ids and values, which are nearly all of a typical save. */
static size_t bulk_size(tw_world *world)
{
    size_t size = (size_t)ecs_index_bound(world) * 33 / 8;
    for (uint32_t i = 0; i < ecs_component_count(world); i++) {
        const tw_component *component = ecs_component_at(world, i);
        if (!component->transient)
            size += tw_component_count(world, component) * (sizeof(uint32_t) + component->size);
    }
    return size;
}

static void put_world(control_writer *writer, tw_world *world, const save_label *label)
{
    control_begin(writer, SAVE_TYPE, 12);
    control_put_number_entry(writer, "version", SAVE_VERSION);
    put_label(writer, label);
    control_put_number_entry(writer, "tick", tw_world_tick(world));
    control_put_number_entry(writer, "random", ecs_random_state(world));
    put_entities(writer, world);
    put_components(writer, world);
    put_pairs(writer, world);
    reserve_entry(writer, "checksum", CHECKSUM_BYTES);
}

size_t save_size_estimate(tw_world *world)
{
    size_t bulk = bulk_size(world);
    return bulk + bulk / 4;
}

void save_prepare(save_bytes *bytes, size_t size)
{
    if (size && size <= SAVE_MAX_BYTES && array_reserve(bytes, size))
        memset(bytes->items, 0xff, size); /* not zeros, which a compiler may leave to calloc */
}

bool save_capture(tw_world *world, const save_label *label, save_bytes *bytes, error *problem)
{
    control_writer writer = { .bytes = { bytes->items, 0, bytes->capacity } };
    bool fits = bulk_size(world) <= SAVE_MAX_BYTES;
    if (fits)
        put_world(&writer, world, label);
    *bytes = (save_bytes){ writer.bytes.items, writer.bytes.count, writer.bytes.capacity };
    if (!fits || bytes->count > SAVE_MAX_BYTES)
        return error_fail(problem, "the world is larger than 2 GiB");
    return !writer.out_of_memory || error_fail(problem, "out of memory");
}
