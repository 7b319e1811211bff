#include "server/replication/sending/encoder.h"

#include "common/base/prefetch.h"
#include "protocol/codec/record.h"

enum { FIRST_CELLS = 64, CELLS_PER_ENCODING = 2, REQUESTS_AT_ONCE = 64 };

static bool resize_table(encoder *self, size_t encodings)
{
    size_t count = FIRST_CELLS;
    while (count < encodings * CELLS_PER_ENCODING)
        count *= 2;
    if (!array_reserve(&self->cells, count))
        return false;
    self->cells.count = 0;
    array_zero_tail(self->cells.items, &self->cells.count, count, sizeof *self->cells.items);
    for (uint32_t index = 0; index < self->encodings.count; index++)
        *encoder_probe(self, self->encodings.items[index].key) = index + 1;
    return true;
}

bool encoder_reserve(encoder *self, uint32_t count)
{
    size_t bound = (size_t)self->encodings.count + count;
    return array_reserve(&self->encodings, bound) &&
           array_reserve(&self->requests, self->requests.count + count) &&
           (bound * CELLS_PER_ENCODING <= self->cells.count ||
            resize_table(self, bound > self->expected ? bound : self->expected));
}

static void choose_baseline(record_source *source, const history *versions,
                            const encoding_request *request)
{
    const entry *tracked = &request->tracked;
    source->base = request->base;
    if (source->base && tracked->provisional) {
        source->provisional = record_may_be_provisional(source);
        source->base = source->provisional ? source->base : NULL;
    } else if (source->base && tracked->has_trend && request->adaptive) {
        source->previous = history_previous(versions, source->base);
    }
}

static void put_state(encoder *self, bit_writer *writer, const replicated_entities *entities,
                      const encoding_request *request, encoding *created)
{
    const entry *tracked = &request->tracked;
    record_source source = {
        .components = &entities->types->components,
        .tick = entities->versions.tick,
        .entity = request->captured->entity,
        .owned = tracked->owned,
        .newest = replica_newest(request->captured),
        .adaptive = request->adaptive,
    };
    if (tracked->has_baseline)
        choose_baseline(&source, &entities->versions, request);
    created->is_full_state = !source.base;
    created->block_count =
        (uint16_t)record_put_state(writer, &source, self->blocks.items + self->blocks.count);
    self->blocks.count += created->block_count;
    created->version_tick = (uint32_t)source.newest->tick;
}

static bool reserve_record(encoder *self, const encoding_request *request)
{
    if (request->tracked.state != ENTRY_VISIBLE)
        return array_reserve(&self->bytes, self->bytes.count + 1 + BITS_SLACK);
    /* A visible entity lacks a replica only if memory ran out when it was first captured. */
    const version *newest = request->captured ? replica_newest(request->captured) : NULL;
    return newest && array_reserve(&self->bytes, self->bytes.count + record_max_size(newest)) &&
           array_reserve(&self->blocks, self->blocks.count + newest->word_count);
}

static bool encode(encoder *self, const replicated_entities *entities,
                   const encoding_request *request, encoding *created)
{
    if (!reserve_record(self, request))
        return false;
    bit_writer writer = { .bytes = self->bytes.items + self->bytes.count };
    if (request->tracked.state == ENTRY_VISIBLE)
        put_state(self, &writer, entities, request, created);
    else
        record_put_kind(&writer,
                        request->tracked.state == ENTRY_LEAVING ? RECORD_LEFT : RECORD_DESPAWNED,
                        request->adaptive);

    created->bit_count = (uint32_t)writer.count;
    if (created->bit_count <= ENCODING_INLINE_BITS) {
        created->bits = bits_low(le_load_64(writer.bytes), created->bit_count);
    } else {
        created->bits = self->bytes.count;
        self->bytes.count += (uint32_t)bits_to_bytes(created->bit_count);
    }
    return true;
}

/* Steps to the version before `later`, which is nearly always of the same size. */
static const version *prefetch_previous(const history *versions, const version *later)
{
    const version *previous = history_previous(versions, later);
    if (previous)
        prefetch(previous, version_size(later->word_count));
    return previous;
}

/* A slot points to a replica, and each version to the one before it. All requests take each step
 * together, so that their cache misses overlap. */
static void find_versions(encoding_request *requests, uint32_t count,
                          const replicated_entities *entities)
{
    assert(count <= REQUESTS_AT_ONCE);
    const history *versions = &entities->versions;
    uint64_t searching = 0;
    for (uint32_t i = 0; i < count; i++) {
        encoding_request *each = &requests[i];
        each->captured = entities_replica(entities, each->slot, each->tracked.owned);
        prefetch(each->captured, 3 * CACHE_LINE);
        searching |= (uint64_t)(each->captured && each->tracked.has_baseline) << i;
    }
    for (uint64_t left = searching; left;) {
        encoding_request *each = &requests[view_pop_bit(&left)];
        each->base = prefetch_previous(versions, replica_newest(each->captured));
    }
    while (searching) {
        for (uint64_t left = searching; left;) {
            uint32_t i = view_pop_bit(&left);
            encoding_request *each = &requests[i];
            if (each->base && (uint32_t)each->base->tick != each->tracked.baseline) {
                each->base = prefetch_previous(versions, each->base);
                continue;
            }
            searching &= ~view_bit(i);
            if (each->base && each->tracked.has_trend)
                prefetch_previous(versions, each->base);
        }
    }
}

bool encoder_flush(encoder *self, const replicated_entities *entities)
{
    uint32_t count = self->requests.count;
    uint32_t first = self->encodings.count - count;
    self->requests.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i % REQUESTS_AT_ONCE == 0)
            find_versions(self->requests.items + i,
                          count - i < REQUESTS_AT_ONCE ? count - i : REQUESTS_AT_ONCE, entities);
        if (!encode(self, entities, &self->requests.items[i], &self->encodings.items[first + i])) {
            /* Other clients must not find the empty encodings. A smaller table cannot fail. */
            self->encodings.count = first + i;
            resize_table(self, self->encodings.count);
            return false;
        }
    }
    return true;
}

void encoder_end_tick(encoder *self, uint64_t *component_bits)
{
    const record_block *block = self->blocks.items;
    for (uint32_t index = 0; index < self->encodings.count; index++) {
        const encoding *each = &self->encodings.items[index];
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
