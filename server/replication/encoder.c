#include "server/replication/encoder.h"

#include "protocol/codec/record.h"

/* Entries with the same key are owed the same bits. A removal's has no slot. */
static uint64_t key_of(const entry *owed, uint32_t number)
{
    if (owed->state != ENTRY_SHOWN)
        return owed->state;
    uint64_t baseline = owed->has_baseline ? (uint64_t)owed->baseline << 1 | 1 : 0;
    return ((uint64_t)number << 1 | owed->owned) << 33 | baseline;
}

static bool put_state(encoder *self, const roster *entities, const entry *owed, uint32_t number,
                      encoding *made)
{
    const replica *of =
        entities->slots.items[number].replicas[schema_audience(entities->types, owed->owned)];
    if (!of || !array_reserve(&self->bytes, self->bytes.count + record_max_size(of->newest)) ||
        !array_reserve(&self->block_bits, self->block_bits.count + of->newest->word_count))
        return false;

    record_source source = {
        .components = &entities->types->components,
        .tick = entities->versions.tick,
        .entity = of->entity,
        .owned = owed->owned,
        .newest = of->newest,
        .base =
            owed->has_baseline ? history_baseline(&entities->versions, of, owed->baseline) : NULL,
    };
    bit_writer writer = { .bytes = self->bytes.items + made->offset };
    self->block_bits.count +=
        record_put_state(&writer, &source, self->block_bits.items + made->first_block);
    made->source = of->newest;
    made->version_tick = (uint32_t)of->newest->tick;
    made->bit_count = (uint32_t)writer.count;
    return true;
}

static bool put_removal(encoder *self, const entry *owed, encoding *made)
{
    if (!array_reserve(&self->bytes, self->bytes.count + 1 + BITS_SLACK))
        return false;
    bit_writer writer = { .bytes = self->bytes.items + made->offset };
    record_put_removal(&writer, owed->state == ENTRY_LEAVING ? RECORD_LEFT : RECORD_DESPAWNED);
    made->bit_count = (uint32_t)writer.count;
    return true;
}

uint32_t encoder_find(encoder *self, const roster *entities, const entry *owed, uint32_t number)
{
    uint64_t key = key_of(owed, number);
    uint32_t place = map_get(&self->places, key);
    if (place != MAP_ABSENT)
        return place;

    encoding made = { .key = key,
                      .offset = self->bytes.count,
                      .first_block = self->block_bits.count };
    bool put = owed->state == ENTRY_SHOWN ? put_state(self, entities, owed, number, &made)
                                          : put_removal(self, owed, &made);
    place = self->encodings.count;
    if (!put || !array_push(&self->encodings, made) || !map_put(&self->places, key, place))
        return MAP_ABSENT;
    self->bytes.count += (uint32_t)bits_to_bytes(made.bit_count);
    return place;
}

void encoder_end_tick(encoder *self, const catalog *components, uint64_t *component_bits)
{
    for (uint32_t i = 0; i < self->encodings.count; i++) {
        const encoding *each = &self->encodings.items[i];
        uint32_t block = each->first_block;
        for (part at = part_first(components, each->source); at.number != PART_END;
             at = part_next(components, each->source, at))
            component_bits[at.number] += (uint64_t)self->block_bits.items[block++] * each->copies;
        /* One by one, because a single busy tick can leave the map very large. */
        map_remove(&self->places, each->key);
    }
    self->encodings.count = self->bytes.count = self->block_bits.count = 0;
}

void encoder_free(encoder *self)
{
    map_free(&self->places);
    array_free(&self->encodings);
    array_free(&self->bytes);
    array_free(&self->block_bits);
}
