/* Writes the audits with which a client verifies its mirror. */
#include "server/replication/sending/worker.h"

#include "protocol/codec/audit.h"
#include "protocol/wire/wire.h"

/* Audits do not count towards the client's budget, so they have a small budget of their own. */
enum { BYTES_PER_SECOND = 4096, MAX_BYTES_PER_ENTITY = 40, MAX_BYTES_PER_WORD = 18 };

/* NULL unless the handle's entity is visible. */
static const replica *visible_replica(const subscriber *client, const replicated_entities *entities,
                                      uint32_t handle)
{
    const entry *tracked = view_entry(&client->view, handle);
    return tracked->state == ENTRY_VISIBLE
               ? entities_replica(entities, view_slot(&client->view, handle), tracked->owned)
               : NULL;
}

static void put_entity(msgpack_packer *packer, const schema *types, const replica *captured,
                       bool owned)
{
    const catalog *components = &types->components;
    const version *newest = replica_newest(captured);
    msgpack_pack_array(packer, AUDIT_ITEMS);
    msgpack_pack_uint64(packer, captured->entity);
    msgpack_pack_uint64(packer, newest->tick);
    msgpack_pack_uint64(packer, ecs_parent(types->world, captured->entity));
    msgpack_pack_uint64(packer, owned);
    msgpack_pack_array(packer, part_count(components, newest));
    for (part at = part_first(components, newest); at.number != PART_END;
         at = part_next(components, newest, at)) {
        const void *data = schema_value(types, captured->entity, at.number);
        msgpack_pack_array(packer, 1 + at.fields->leaves.count);
        msgpack_pack_uint64(packer, at.number);
        for (uint32_t i = 0; i < at.fields->leaves.count; i++)
            audit_put_value(packer, &at.fields->leaves.items[i], data);
    }
}

/* Counts the handles from `audit_handle` on that surely fit one message, and their entities. */
static uint32_t measure_sample(const subscriber *client, const replicated_entities *entities,
                               uint32_t *entity_count)
{
    uint32_t handles = client->view.count;
    size_t size = MAX_BYTES_PER_ENTITY * 2;
    *entity_count = 0;
    for (uint32_t i = 0; i < handles; i++) {
        const replica *captured =
            visible_replica(client, entities, (client->audit_handle + i) % handles);
        if (!captured)
            continue;
        size += MAX_BYTES_PER_ENTITY + (size_t)captured->plan->word_count * MAX_BYTES_PER_WORD;
        if (size > WIRE_MAX_FROM_SERVER)
            return i;
        ++*entity_count;
    }
    return handles;
}

bool audit_send(subscriber *client, const replicated_entities *entities, worker_state *worker,
                uint32_t tick_rate)
{
    uint32_t entity_count;
    uint32_t handles = client->view.count;
    uint32_t sampled = measure_sample(client, entities, &entity_count);

    control_writer *writer = &worker->audit;
    control_begin(writer, "audit", 3);
    control_put_number_entry(writer, "tick", entities->versions.tick);
    control_put_number_entry(writer, "whole", sampled == handles);
    control_put_text(writer, "entities");
    msgpack_pack_array(&writer->packer, entity_count);
    for (uint32_t i = 0; i < sampled; i++, client->audit_handle++) {
        client->audit_handle %= handles;
        const replica *captured = visible_replica(client, entities, client->audit_handle);
        if (captured)
            put_entity(&writer->packer, entities->types, captured,
                       view_entry(&client->view, client->audit_handle)->owned);
    }

    client->audit_tick += tick_rate + (uint64_t)writer->bytes.count * tick_rate / BYTES_PER_SECOND;
    message outgoing = { MESSAGE_RELIABLE, client->connection, .data = writer->bytes.items,
                         .size = writer->bytes.count };
    return !writer->out_of_memory && message_batch_add(&worker->outbox, &outgoing);
}
