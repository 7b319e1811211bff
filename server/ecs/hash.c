/* The hash of a world. It uses names and sums, so it does not depend on the order in which things
 * were registered or added, or on how they are stored. */
#include "server/ecs/hash.h"
#include "common/base/random.h"
#include "protocol/schema/description.h"
#include "protocol/schema/list.h"
#include "server/ecs/host.h"
#include "server/ecs/names.h"
#include "server/ecs/relation.h"

static uint64_t hash_name(const char *name)
{
    return ecs_text_hash(name, strlen(name));
}

static uint64_t combine(uint64_t hash, uint64_t value)
{
    return random_mix(random_mix(hash) + value);
}

uint64_t ecs_hash_struct(uint64_t seed, const tw_component *description, const char *data)
{
    uint64_t hash = seed;
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        const char *bytes = data + field.offset;
        if (field.count_type) {
            uint32_t length = list_length(&field, data);
            hash = combine(hash, length);
            field.size = length * description_element_size(&field);
        }
        if (field.type == TW_STRUCT) {
            for (uint32_t at = 0; at < field.size; at += field.of->size)
                hash = ecs_hash_struct(hash, field.of, bytes + at);
        } else {
            const char *end = field.type == TW_STRING ? memchr(bytes, '\0', field.size) : NULL;
            hash = combine(hash, ecs_text_hash(bytes, end ? (size_t)(end - bytes) : field.size));
        }
    }
    return hash;
}

static void mark_fields(const tw_component *description, uint8_t *mask, bool *is_flat)
{
    for (uint32_t i = 0; i < description->field_count; i++) {
        tw_field field = description_field(description, i);
        *is_flat &= !field.count_type && field.type != TW_STRING;
        if (field.count_type)
            memset(mask + field.count_offset, 0xff, list_count_size(&field));
        if (field.type != TW_STRUCT)
            memset(mask + field.offset, 0xff, field.size);
        for (uint32_t at = 0; field.type == TW_STRUCT && at < field.size; at += field.of->size)
            mark_fields(field.of, mask + field.offset + at, is_flat);
    }
}

uint8_t *ecs_described_bytes(const tw_component *description, bool *is_flat)
{
    uint8_t *mask = calloc(1, (size_t)description->size + 1);
    *is_flat = true;
    if (mask)
        mark_fields(description, mask, is_flat);
    return mask;
}

static uint64_t hash_entity(const tw_world *world, tw_entity entity)
{
    const ecs_storage *storage = world->storage;
    const char *name = ecs_names_get(&storage->names, ecs_index(entity));
    uint64_t sum = name ? hash_name(name) : 0;

    uint32_t numbers[TW_MAX_COMPONENTS];
    uint32_t count = ecs_components_of(world, entity, numbers, TW_MAX_COMPONENTS);
    for (uint32_t i = 0; i < count; i++) {
        const tw_component *description = ecs_component_at(world, numbers[i]);
        sum += ecs_hash_struct(hash_name(description->name), description,
                               ecs_get(world, entity, numbers[i]));
    }
    for (uint32_t i = 0; i < storage->relation_count; i++) {
        const ecs_relation *relation = &storage->relations[i];
        for (uint32_t link = ecs_link_first(relation, ECS_SOURCE, ecs_index(entity)); link;
             link = ecs_link_next(relation, ECS_SOURCE, link))
            sum += combine(hash_name(relation->description->name),
                           ecs_link_end(relation, ECS_TARGET, link));
    }
    return combine(entity, sum);
}

uint64_t tw_world_hash(tw_world *world)
{
    if (world->job)
        return ecs_fail(world, "cannot hash the world in a parallel system");
    uint64_t hash = combine(world->storage->tick, world->random);
    for (uint32_t index = 0; index < ecs_index_bound(world); index++) {
        tw_entity entity = ecs_entity_at(world, index);
        if (entity)
            hash = combine(hash, hash_entity(world, entity));
    }
    return hash;
}
