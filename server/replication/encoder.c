#include "server/replication/encoder.h"

#include "common/base/prefetch.h"
#include "protocol/codec/record.h"

enum { FIRST_CELLS = 64, CELLS_PER_ENCODING = 2 };

static bool resize_table(encoder *self, size_t encodings)
{
    size_t count = FIRST_CELLS;
    while (count < encodings * CELLS_PER_ENCODING)
        count *= 2;
    if (!array_reserve(&self->cells, count))
        return false;
    self->cells.count = 0;
    array_zero_tail(self->cells.items, &self->cells.count, count, sizeof *self->cells.items);
    for (uint32_t place = 0; place < self->encodings.count; place++)
        *encoder_probe(self, self->encodings.items[place].key) = place + 1;
    return true;
}

bool encoder_reserve(encoder *self, uint32_t count)
{
    size_t most = (size_t)self->encodings.count + count;
    return array_reserve(&self->encodings, most) &&
           array_reserve(&self->requests, self->requests.count + count) &&
           (most * CELLS_PER_ENCODING <= self->cells.count ||
            resize_table(self, most > self->expected ? most : self->expected));
}

static bool put_state(encoder *self, const roster *entities, const encoding_request *wanted,
                      encoding *made)
{
    if (!wanted->of)
        return false;
    const version *newest = replica_newest(wanted->of);
    if (!array_reserve(&self->bytes, self->bytes.count + record_max_size(newest)) ||
        !array_reserve(&self->blocks, self->blocks.count + newest->word_count))
        return false;

    const entry *owed = &wanted->owed;
    record_source source = {
        .components = &entities->types->components,
        .tick = entities->versions.tick,
        .entity = wanted->of->entity,
        .owned = owed->owned,
        .newest = newest,
        .base = owed->has_baseline
                    ? history_baseline(&entities->versions, wanted->of, owed->baseline)
                    : NULL,
    };
    bit_writer writer = { .bytes = self->bytes.items + self->bytes.count };
    made->block_count = record_put_state(&writer, &source, self->blocks.items + self->blocks.count);
    self->blocks.count += made->block_count;
    made->version_tick = (uint32_t)newest->tick;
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

static bool encode(encoder *self, const roster *entities, const encoding_request *wanted,
                   encoding *made)
{
    if (!(wanted->owed.state == ENTRY_SHOWN ? put_state(self, entities, wanted, made)
                                            : put_removal(self, &wanted->owed, made)))
        return false;
    if (made->bit_count <= ENCODING_INLINE_BITS) {
        made->bits =
            bits_low(bits_load_word(self->bytes.items + self->bytes.count), made->bit_count);
    } else {
        made->bits = self->bytes.count;
        self->bytes.count += (uint32_t)bits_to_bytes(made->bit_count);
    }
    return true;
}

/* A slot leads to a replica, and that to a baseline. Each step is taken for all requests before the
 * next, so that their waits for memory overlap. */
static void fetch_versions(encoding_request *requests, uint32_t count, const roster *entities)
{
    for (uint32_t i = 0; i < count; i++) {
        requests[i].of = roster_replica(entities, requests[i].slot, requests[i].owed.owned);
        prefetch(requests[i].of, 3 * CACHE_LINE);
    }
    for (uint32_t i = 0; i < count; i++)
        if (requests[i].of)
            prefetch(replica_newest(requests[i].of)->next, 2 * CACHE_LINE);
}

bool encoder_fulfil(encoder *self, const roster *entities)
{
    uint32_t count = self->requests.count;
    uint32_t first = self->encodings.count - count;
    self->requests.count = 0;
    fetch_versions(self->requests.items, count, entities);
    for (uint32_t i = 0; i < count; i++) {
        if (!encode(self, entities, &self->requests.items[i], &self->encodings.items[first + i])) {
            /* No other client may find the empty ones. A table that need not grow cannot fail. */
            self->encodings.count = first + i;
            resize_table(self, self->encodings.count);
            return false;
        }
    }
    return true;
}

void encoder_fetch(const encoder *self)
{
    enum { MOST = 64 };
    size_t count = self->expected < MOST ? self->expected : MOST;
    prefetch(self->cells.items, 4 * count * CELLS_PER_ENCODING * sizeof *self->cells.items);
    prefetch(self->encodings.items, count * sizeof(encoding));
    prefetch(self->requests.items, count / 2 * sizeof(encoding_request));
    prefetch(self->blocks.items, 4 * count * sizeof(record_block));
    prefetch(self->bytes.items, count);
}

void encoder_end_tick(encoder *self, uint64_t *component_bits)
{
    const record_block *block = self->blocks.items;
    for (uint32_t place = 0; place < self->encodings.count; place++) {
        const encoding *each = &self->encodings.items[place];
        for (uint32_t i = 0; i < each->block_count; i++, block++)
            component_bits[block->number] += (uint64_t)block->bit_count * each->copies;
    }
    self->expected = self->encodings.count + self->encodings.count / 2;
    self->cells.count = self->encodings.count = self->requests.count = 0;
    self->bytes.count = self->blocks.count = 0;
}

void encoder_free(encoder *self)
{
    array_free(&self->cells);
    array_free(&self->encodings);
    array_free(&self->requests);
    array_free(&self->bytes);
    array_free(&self->blocks);
}
