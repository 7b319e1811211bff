#include "server/replication/encoder.h"

#include "protocol/base/prefetch.h"
#include "protocol/codec/record.h"

enum { FIRST_CELLS = 64, CELLS_PER_ENCODING = 4 };

static bool put_state(encoder *self, const roster *entities, const entry *owed, uint32_t number,
                      encoding *made)
{
    const catalog *components = &entities->types->components;
    const replica *of =
        entities->slots.items[number].replicas[schema_audience(entities->types, owed->owned)];
    if (!of ||
        !array_reserve(&self->bytes, self->bytes.count + record_max_size(replica_newest(of))) ||
        !array_reserve(&self->shares, self->shares.count + replica_newest(of)->word_count))
        return false;

    record_source source = {
        .components = components,
        .tick = entities->versions.tick,
        .entity = of->entity,
        .owned = owed->owned,
        .newest = replica_newest(of),
        .base =
            owed->has_baseline ? history_baseline(&entities->versions, of, owed->baseline) : NULL,
    };
    bit_writer writer = { .bytes = self->bytes.items + self->bytes.count };
    record_block blocks[CATALOG_MAX_COMPONENTS];
    for (uint32_t i = 0, count = record_put_state(&writer, &source, blocks); i < count; i++)
        self->shares.items[self->shares.count++] =
            (encoding_share){ self->encodings.count, blocks[i].number, blocks[i].bit_count };
    made->version_tick = (uint32_t)replica_newest(of)->tick;
    made->bit_count = (uint32_t)writer.count;
    return true;
}

static bool put_removal(encoder *self, const entry *owed, encoding *made)
{
    if (!array_reserve(&self->bytes, self->bytes.count + 1 + BITS_SLACK))
        return false;
    bit_writer writer = { .bytes = self->bytes.items + self->bytes.count };
    record_put_removal(&writer, owed->state == ENTRY_LEAVING ? RECORD_LEFT : RECORD_DESPAWNED);
    made->bit_count = (uint32_t)writer.count;
    return true;
}

static void enter(encoder *self, uint32_t place)
{
    encoding *entered = &self->encodings.items[place];
    entered->cell = encoder_probe(self, entered->key);
    self->cells.items[entered->cell] = place + 1;
}

static bool make_room(encoder *self)
{
    if (self->encodings.count < self->cells.count / CELLS_PER_ENCODING)
        return true;
    size_t count = self->cells.count ? 2 * (size_t)self->cells.count : FIRST_CELLS;
    if (!array_reserve(&self->cells, count))
        return false;
    self->cells.count = 0;
    array_zero_tail(self->cells.items, &self->cells.count, count, sizeof *self->cells.items);
    for (uint32_t place = 0; place < self->encodings.count; place++)
        enter(self, place);
    return true;
}

uint32_t encoder_add(encoder *self, const roster *entities, const entry *owed, uint32_t number)
{
    uint32_t place = self->encodings.count;
    encoding made = { .key = encoder_key(owed, number), .bits = self->bytes.count };
    if (!make_room(self) || !array_reserve(&self->encodings, place + 1) ||
        !(owed->state == ENTRY_SHOWN ? put_state(self, entities, owed, number, &made)
                                     : put_removal(self, owed, &made)))
        return MAP_ABSENT;

    if (made.bit_count <= ENCODING_INLINE_BITS)
        made.bits = bits_low(bits_load_word(self->bytes.items + self->bytes.count), made.bit_count);
    else
        self->bytes.count += (uint32_t)bits_to_bytes(made.bit_count);
    self->encodings.items[self->encodings.count++] = made;
    enter(self, place);
    return place;
}

void encoder_fetch(const encoder *self)
{
    enum { MOST = 64 };
    uint32_t count = self->encodings.capacity < MOST ? self->encodings.capacity : MOST;
    prefetch(self->cells.items, 2 * count * CELLS_PER_ENCODING * sizeof *self->cells.items);
    prefetch(self->encodings.items, count * sizeof(encoding));
    prefetch(self->shares.items, 2 * count * sizeof(encoding_share));
}

void encoder_end_tick(encoder *self, uint64_t *component_bits)
{
    for (uint32_t i = 0; i < self->shares.count; i++) {
        encoding_share each = self->shares.items[i];
        component_bits[each.number] +=
            (uint64_t)each.bit_count * self->encodings.items[each.encoding].copies;
    }
    /* One by one, because a single busy tick can leave the table very large. */
    for (uint32_t i = 0; i < self->encodings.count; i++)
        self->cells.items[self->encodings.items[i].cell] = 0;
    self->encodings.count = self->bytes.count = self->shares.count = 0;
}

void encoder_free(encoder *self)
{
    array_free(&self->cells);
    array_free(&self->encodings);
    array_free(&self->bytes);
    array_free(&self->shares);
}
