/* Writes a world as a save. Values are stored as they are in memory, beside a layout that names
 * their fields, so a capture is mostly block copies. */
#include "protocol/codec/attributes.h"
#include "protocol/schema/list.h"
#include "server/ecs/host.h"
#include "server/saves/checksum.h"
#include "server/saves/retained.h"
#include "server/saves/zero_runs.h"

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

static uint8_t *put_index(uint8_t *at, tw_entity entity)
{
    memcpy(at, &(uint32_t){ ecs_index(entity) }, sizeof(uint32_t));
    return at + sizeof(uint32_t);
}

static void copy_chunk(tw_chunk *chunk)
{
    column_copy *copy = chunk->context;
    uint8_t *indices = copy->indices;
    for (uint32_t i = 0; i < chunk->count; i++)
        indices = put_index(indices, chunk->entities[i]);
    copy->indices = indices;

    size_t size = (size_t)chunk->count * copy->component->size;
    if (size)
        memcpy(copy->values, tw_chunk_read(chunk, copy->component), size);
    copy->values += size;
}

/* Writes the first two entries of a component, and returns the offset for its entities. */
static size_t reserve_entities(control_writer *writer, const tw_component *component, size_t count)
{
    control_put_text(writer, "layout");
    attributes_write(writer, component, FORMAT_SAVE);
    return reserve_entry(writer, "entities", count * sizeof(uint32_t));
}

/* Writes the three entries of a component. The caller fills in the last two, through `copy`. */
static bool reserve_column(control_writer *writer, const tw_component *component, size_t count,
                           column_copy *copy)
{
    size_t indices_at = reserve_entities(writer, component, count);
    size_t values_at = reserve_entry(writer, "values", count * component->size);
    if (writer->out_of_memory)
        return false;
    *copy = (column_copy){ component, writer->bytes.items + indices_at,
                           writer->bytes.items + values_at };
    return true;
}

static void put_component(control_writer *writer, tw_world *world, const tw_component *component)
{
    column_copy copy;
    msgpack_pack_map(&writer->packer, 3);
    if (!reserve_column(writer, component, tw_component_count(world, component), &copy))
        return;
    uint64_t kind = component->size ? TW_TERM_READ : TW_TERM_HAS;
    if (!tw_each(world, .run = copy_chunk, .terms = TW_TERMS({ component, kind }),
                 .context = &copy))
        writer->out_of_memory = true;
}

typedef struct column_pack {
    control_writer *writer;
    const tw_component *component;
    size_t next_index; /* its offset in the writer */
    char *row;         /* room for one struct */
} column_pack;

static void pack_chunk(tw_chunk *chunk)
{
    column_pack *self = chunk->context;
    control_writer *writer = self->writer;
    size_t size = self->component->size;
    const char *values = tw_chunk_read(chunk, self->component);
    for (uint32_t i = 0; i < chunk->count && !writer->out_of_memory; i++) {
        put_index(writer->bytes.items + self->next_index, chunk->entities[i]);
        self->next_index += sizeof(uint32_t);
        list_tidy_all(self->component, memcpy(self->row, values + i * size, size));
        if (array_reserve(&writer->bytes, writer->bytes.count + zero_runs_bound(size)))
            writer->bytes.count += (uint32_t)zero_runs_pack(
                writer->bytes.items + writer->bytes.count, self->row, size);
        else
            writer->out_of_memory = true;
    }
}

/* The size of the runs is known only afterwards, so their `bin` has the longest form of header. */
static void put_packed_component(control_writer *writer, tw_world *world,
                                 const tw_component *component)
{
    msgpack_pack_map(&writer->packer, 3);
    column_pack pack = { writer, component,
                         reserve_entities(writer, component, tw_component_count(world, component)),
                         malloc(component->size) };
    control_put_text(writer, "runs");
    msgpack_pack_bin(&writer->packer, UINT32_MAX);
    size_t start = writer->bytes.count;
    if (!pack.row || !tw_each(world, .run = pack_chunk, .context = &pack,
                              .terms = TW_TERMS({ component, TW_TERM_READ })))
        writer->out_of_memory = true;
    free(pack.row);
    for (size_t i = 0, size = writer->bytes.count - start; !writer->out_of_memory && i < 4; i++)
        writer->bytes.items[start - 1 - i] = (uint8_t)(size >> 8 * i);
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
    for (uint32_t i = 0; i < ecs_component_count(world); i++) {
        const tw_component *each = ecs_component_at(world, i);
        if (is_saved(world, each))
            (list_is_within(each) ? put_packed_component : put_component)(writer, world, each);
    }
}

static bool saves_a_list(tw_world *world)
{
    for (uint32_t i = 0; i < ecs_component_count(world); i++)
        if (is_saved(world, ecs_component_at(world, i)) &&
            list_is_within(ecs_component_at(world, i)))
            return true;
    return false;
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

static void put_retained_component(control_writer *writer, const tw_world *world,
                                   const retained_component *component)
{
    size_t count = retained_count_rows(world, component), size = component->layout->size;
    msgpack_pack_map(&writer->packer, 5);
    control_put_number_entry(writer, "whole", component->whole);
    control_put_number_entry(writer, "superseded", component->superseded);
    column_copy copy;
    if (!reserve_column(writer, component->layout, count, &copy))
        return;
    for (uint32_t row = 0; row < component->entities.count; row++) {
        if (!ecs_alive(world, component->entities.items[row]))
            continue;
        copy.indices = put_index(copy.indices, component->entities.items[row]);
        memcpy(copy.values, retained_row(component, row), size);
        copy.values += size;
    }
}

static void put_retained_relation(control_writer *writer, const tw_world *world,
                                  const retained_relation *relation)
{
    msgpack_pack_map(&writer->packer, 3);
    control_put_text_entry(writer, "name", relation->name);
    control_put_number_entry(writer, "superseded", relation->superseded);
    size_t start =
        reserve_entry(writer, "pairs", retained_count_pairs(world, relation) * sizeof(ecs_pair));
    if (writer->out_of_memory)
        return;
    uint8_t *ends = writer->bytes.items + start;
    for (uint32_t i = 0; i < relation->pairs.count; i++) {
        retained_pair pair = relation->pairs.items[i];
        if (retained_pair_is_alive(world, pair))
            ends = put_index(put_index(ends, pair.source), pair.target);
    }
}

/* The three entries that version 2 adds. */
static void put_version_2(control_writer *writer, const tw_world *world, const save_label *label)
{
    const retained_data *retained = retained_of(world);
    control_put_number_entry(writer, "game_version", label->game_version);
    control_put_text(writer, "retained_components");
    msgpack_pack_array(&writer->packer, retained->components.count);
    for (uint32_t i = 0; i < retained->components.count; i++)
        put_retained_component(writer, world, retained->components.items[i]);
    control_put_text(writer, "retained_pairs");
    msgpack_pack_array(&writer->packer, retained->relations.count);
    for (uint32_t i = 0; i < retained->relations.count; i++)
        put_retained_relation(writer, world, retained->relations.items[i]);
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
    const retained_data *retained = retained_of(world);
    for (uint32_t i = 0; i < retained->components.count; i++) {
        const retained_component *component = retained->components.items[i];
        size += component->entities.count * sizeof(uint32_t) + component->values.count;
    }
    for (uint32_t i = 0; i < retained->relations.count; i++)
        size += retained->relations.items[i]->pairs.count * sizeof(ecs_pair);
    return size;
}

static void put_world(control_writer *writer, tw_world *world, const save_label *label)
{
    /* A reader of version 1 would skip the new entries, and its next save would lose them. */
    bool is_version_1 = !label->game_version && retained_is_empty(world) && !saves_a_list(world);
    control_begin(writer, SAVE_TYPE, (is_version_1 ? 12U : 15U) + (label->exact_size > 0));
    control_put_number_entry(writer, "version", is_version_1 ? 1 : SAVE_VERSION);
    put_label(writer, label);
    control_put_number_entry(writer, "tick", tw_world_tick(world));
    control_put_number_entry(writer, "random", ecs_random_state(world));
    put_entities(writer, world);
    put_components(writer, world);
    put_pairs(writer, world);
    if (!is_version_1)
        put_version_2(writer, world, label);
    if (label->exact_size)
        control_put_bytes_entry(writer, "exact", label->exact, label->exact_size);
    reserve_entry(writer, "checksum", CHECKSUM_BYTES);
}

size_t save_size_estimate(tw_world *world)
{
    size_t bulk = bulk_size(world);
    return bulk + bulk / 4;
}

bool save_fits(tw_world *world)
{
    return bulk_size(world) <= SAVE_MAX_BYTES;
}

void save_prepare(save_bytes *bytes, size_t size)
{
    if (size && size <= SAVE_MAX_BYTES && array_reserve(bytes, size))
        memset(bytes->items, 0xff, size); /* not zeros, which a compiler may leave to calloc */
}

bool save_capture(tw_world *world, const save_label *label, save_bytes *bytes, error *problem)
{
    control_writer writer = { .bytes = { bytes->items, 0, bytes->capacity } };
    bool fits = save_fits(world);
    if (fits)
        put_world(&writer, world, label);
    *bytes = (save_bytes){ writer.bytes.items, writer.bytes.count, writer.bytes.capacity };
    if (!fits || bytes->count > SAVE_MAX_BYTES)
        return error_fail(problem, "the world is larger than 2 GiB");
    return !writer.out_of_memory || error_fail(problem, "out of memory");
}
