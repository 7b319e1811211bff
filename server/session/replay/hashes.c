#include "server/session/replay/hashes.h"

#include "common/base/little_endian.h"
#include "common/base/random.h"
#include "server/ecs/host.h"
#include "server/session/replay/pointers.h"

#include <inttypes.h>

static const char *const OWN_PARTS[] = { "the players", "the events" };

static const char *name_of(const state_hashes *self, uint32_t part)
{
    uint32_t first_own = ecs_digest_part_count(self->digest);
    return part < first_own ? ecs_digest_part_name(self->digest, part)
                            : OWN_PARTS[part - first_own];
}

/* A checkpoint lacks such a component. */
static bool is_rebuilt(void *context, uint32_t number)
{
    session *self = context;
    const tw_component *component = ecs_component_at(self->world, number);
    return component->transient && pointers_may_be_in(self, component);
}

static void update(session *self)
{
    state_hashes *hashes = &self->hashes;
    self->out_of_memory |= !ecs_digest_update(hashes->digest, hashes->current);
    uint64_t slots = (uint64_t)self->slots.all.count << 32 | self->slots.connected;
    uint32_t *own = hashes->current + hashes->count - COUNT_OF(OWN_PARTS);
    own[0] = (uint32_t)random_mix(random_mix(slots) + self->logins);
    own[1] = hashes->events;
}

bool hashes_open(session *self)
{
    state_hashes *hashes = &self->hashes;
    if (!hashes->digest) {
        if (!(hashes->digest = ecs_digest_open(self->world, is_rebuilt, self)))
            return false;
        hashes->count = ecs_digest_part_count(hashes->digest) + COUNT_OF(OWN_PARTS);
        if (!(hashes->current = calloc(hashes->count + 1, 2 * sizeof(uint32_t)))) {
            hashes_close(hashes);
            return false;
        }
        hashes->written = hashes->current + hashes->count + 1;
    }
    update(self);
    memcpy(hashes->written, hashes->current, hashes->count * sizeof(uint32_t));
    return !self->out_of_memory;
}

void hashes_close(state_hashes *self)
{
    ecs_digest_close(self->digest);
    free(self->current);
    array_free(&self->recorded);
    *self = (state_hashes){ 0 };
}

void hashes_add_events(state_hashes *self, const uint8_t *bytes, size_t size)
{
    uint64_t hash = self->events;
    size_t at = 0;
    for (; at + 8 <= size; at += 8)
        hash = random_mix(hash + le_load_64(bytes + at));
    self->events = (uint32_t)(at < size ? random_hash(hash, bytes + at, size - at) : hash);
}

void hashes_write_parts(session *self, byte_writer *writer)
{
    const state_hashes *hashes = &self->hashes;
    bool is_replaying = self->steps.is_replaying;
    uint32_t count = is_replaying ? hashes->recorded.count : hashes->count;
    bytes_put_number(writer, hashes->events);
    bytes_put_number(writer, count);
    for (uint32_t i = 0; i < count; i++) {
        bytes_put_text(writer, is_replaying ? hashes->recorded.items[i].name : name_of(hashes, i));
        bytes_put_number(writer,
                         is_replaying ? hashes->recorded.items[i].hash : hashes->written[i]);
    }
}

/* A component and a relation may share a name, so the search starts where the part was. */
static uint32_t find_part(const state_hashes *self, const char *name, uint32_t start)
{
    for (uint32_t i = 0; i < self->count; i++)
        if (strcmp(name_of(self, (start + i) % self->count), name) == 0)
            return (start + i) % self->count;
    return self->count;
}

void hashes_read_parts(session *self, byte_reader *reader)
{
    enum { MAX_PARTS = TW_MAX_COMPONENTS + TW_MAX_RELATIONS + 4 };
    state_hashes *hashes = &self->hashes;
    hashes->events = (uint32_t)bytes_get_number(reader, UINT32_MAX);
    for (uint32_t i = 0, count = (uint32_t)bytes_get_number(reader, MAX_PARTS); i < count; i++) {
        recorded_part part;
        snprintf(part.name, sizeof part.name, "%s", bytes_get_text(reader));
        part.hash = (uint32_t)bytes_get_number(reader, UINT32_MAX);
        part.part = find_part(hashes, part.name, i);
        self->out_of_memory |= !array_push(&hashes->recorded, part);
    }
}

void hashes_record(session *self)
{
    state_hashes *hashes = &self->hashes;
    update(self);
    byte_writer *writer = steps_begin_item(&self->steps);
    for (uint32_t part = 0; part < hashes->count; part++) {
        if (hashes->written[part] == hashes->current[part])
            continue;
        uint8_t entry[BYTES_MAX_NUMBER + 4];
        uint32_t size = bytes_store_number(entry, part);
        le_store_32(entry + size, hashes->current[part]);
        bytes_put(writer, entry, size + 4);
        hashes->written[part] = hashes->current[part];
    }
    steps_end_item(&self->steps, ITEM_HASHES);
}

static void add_name(error *list, const char *name)
{
    error_set(list, "%s%s%s", list->text, list->text[0] ? ", " : "", name);
}

/* A part that only one of the two sessions has must be empty. */
static void list_differences(state_hashes *self, error *list)
{
    memset(self->written, 0, self->count * sizeof(uint32_t));
    for (uint32_t i = 0; i < self->recorded.count; i++) {
        const recorded_part *each = &self->recorded.items[i];
        self->written[each->part] = each->hash;
        if (each->part == self->count && each->hash)
            add_name(list, each->name);
    }
    for (uint32_t part = 0; part < self->count; part++)
        if (self->written[part] != self->current[part])
            add_name(list, name_of(self, part));
}

replay_status hashes_compare(session *self, byte_reader item, error *problem)
{
    state_hashes *hashes = &self->hashes;
    while (item.left) {
        uint64_t part = bytes_get_number(&item, UINT32_MAX);
        const uint8_t *hash = bytes_get(&item, 4);
        if (!hash || part >= hashes->recorded.count) {
            error_set(problem, "a step's hashes are malformed");
            return REPLAY_FAILED;
        }
        hashes->recorded.items[part].hash = le_load_32(hash);
    }

    error list;
    list.text[0] = '\0';
    update(self);
    list_differences(hashes, &list);
    if (!list.text[0])
        return REPLAY_SAME;
    error_set(problem, "tick %" PRIu64 " differs in %s", tw_world_tick(self->world), list.text);
    return REPLAY_DIFFERS;
}
