#include "server/replication/audit.h"

#include "protocol/codec/audit.h"
#include "protocol/wire/wire.h"

/* Audits are outside the client's budget, so they have a small one of their own. */
enum { BYTES_PER_SECOND = 4096, MAX_BYTES_PER_ENTITY = 40, MAX_BYTES_PER_WORD = 18 };

/* NULL unless the handle is shown. */
static const replica *replica_under(const subscriber *to, const roster *entities, uint32_t handle)
{
    const entry *held = view_entry(&to->shown, handle);
    return held->state == ENTRY_SHOWN
               ? roster_replica(entities, view_slot(&to->shown, handle), held->owned)
               : NULL;
}

static void put_entity(msgpack_packer *packer, const schema *types, const replica *of, bool owned)
{
    const catalog *components = &types->components;
    msgpack_pack_array(packer, AUDIT_ITEMS);
    msgpack_pack_uint64(packer, of->entity);
    msgpack_pack_uint64(packer, replica_newest(of)->tick);
    msgpack_pack_uint64(packer, ecs_parent(types->world, of->entity));
    msgpack_pack_uint64(packer, owned);
    msgpack_pack_array(packer, part_count(components, replica_newest(of)));
    for (part at = part_first(components, replica_newest(of)); at.number != PART_END;
         at = part_next(components, replica_newest(of), at)) {
        const void *data = schema_value(types, of->entity, at.number);
        msgpack_pack_array(packer, 1 + at.shape->leaves.count);
        msgpack_pack_uint64(packer, at.number);
        for (uint32_t i = 0; i < at.shape->leaves.count; i++)
            audit_put_value(packer, &at.shape->leaves.items[i], data);
    }
}

/* How many handles from `audit_handle` on surely fit one message, and the entities among them. */
static uint32_t measure_sample(const subscriber *to, const roster *entities, uint32_t *entity_count)
{
    uint32_t handles = to->shown.count;
    size_t size = MAX_BYTES_PER_ENTITY * 2;
    *entity_count = 0;
    for (uint32_t i = 0; i < handles; i++) {
        const replica *of = replica_under(to, entities, (to->audit_handle + i) % handles);
        size +=
            of ? MAX_BYTES_PER_ENTITY + (size_t)replica_newest(of)->word_count * MAX_BYTES_PER_WORD
               : 0;
        if (size > WIRE_MAX_FROM_SERVER)
            return i;
        *entity_count += of != NULL;
    }
    return handles;
}

bool audit_send(subscriber *to, const roster *entities, workbench *bench, uint32_t tick_rate)
{
    uint32_t entity_count;
    uint32_t handles = to->shown.count;
    uint32_t sampled = measure_sample(to, entities, &entity_count);

    control_writer *writer = &bench->audit;
    control_begin(writer, "audit", 3);
    control_put_number_entry(writer, "tick", entities->versions.tick);
    control_put_number_entry(writer, "whole", sampled == handles);
    control_put_text(writer, "entities");
    msgpack_pack_array(&writer->packer, entity_count);
    for (uint32_t i = 0; i < sampled; i++, to->audit_handle++) {
        to->audit_handle %= handles;
        const replica *of = replica_under(to, entities, to->audit_handle);
        if (of)
            put_entity(&writer->packer, entities->types, of,
                       view_entry(&to->shown, to->audit_handle)->owned);
    }

    to->audit_tick += tick_rate + (uint64_t)writer->bytes.count * tick_rate / BYTES_PER_SECOND;
    message item = { .kind = MESSAGE_RELIABLE,
                     .connection = to->connection,
                     .data = writer->bytes.items,
                     .size = writer->bytes.count };
    return !writer->out_of_memory && message_batch_add(&bench->outbox, &item);
}
