#include "server/session/replay/hashes.h"

#include "common/base/little_endian.h"
#include "common/base/random.h"
#include "server/ecs/host.h"
#include "server/session/replay/pointers.h"

#include <inttypes.h>

/* The numbers are part of the format. There is one part of each of the last three kinds. */
typedef enum part_kind {
    PART_COMPONENT,
    PART_RELATION,
    PART_IDS,
    PART_PLAYERS,
    PART_EVENTS,
    PART_KINDS
} part_kind;

typedef struct part_key {
    uint64_t kind;
    const char *name; /* empty except for a component or a relation */
} part_key;

static part_key key_of(const session *self, uint32_t part)
{
    uint32_t components = ecs_component_count(self->world);
    uint32_t relations = ecs_relation_count(self->world);
    if (part < components)
        return (part_key){ PART_COMPONENT, ecs_component_at(self->world, part)->name };
    if (part < components + relations)
        return (part_key){ PART_RELATION, ecs_relation_at(self->world, part - components)->name };
    return (part_key){ PART_IDS + part - components - relations, "" };
}

static const char *label_of(part_key key)
{
    static const char *const labels[PART_KINDS] = {
        [PART_IDS] = "the entity ids or the random numbers",
        [PART_PLAYERS] = "the players",
        [PART_EVENTS] = "the events",
    };
    return key.kind < PART_IDS ? key.name : labels[key.kind];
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
    hashes->current[hashes->count - 2] = (uint32_t)random_mix(random_mix(slots) + self->logins);
    hashes->current[hashes->count - 1] = hashes->events;
}

bool hashes_open(session *self)
{
    state_hashes *hashes = &self->hashes;
    if (!hashes->digest) {
        if (!(hashes->digest = ecs_digest_open(self->world, is_rebuilt, self)))
            return false;
        hashes->count = ecs_component_count(self->world) + ecs_relation_count(self->world) +
                        PART_KINDS - PART_IDS;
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

void hashes_add_event(state_hashes *self, uint64_t address, const control_writer *encoded)
{
    if (!self->digest)
        return;
    const uint8_t *bytes = encoded->bytes.items;
    size_t at = 0, size = encoded->bytes.count;
    uint64_t hash = random_mix(random_mix(address) + self->events);
    for (; at + 8 <= size; at += 8)
        hash = random_mix(hash + le_load_64(bytes + at));
    self->events = (uint32_t)(at < size ? random_hash(hash, bytes + at, size - at) : hash);
}

static void put_part(byte_writer *writer, part_key key, uint32_t hash)
{
    bytes_put_number(writer, key.kind);
    bytes_put_text(writer, key.name);
    bytes_put_number(writer, hash);
}

/* A replay's checkpoint is followed by the recorded steps, so it keeps their parts. */
void hashes_write_parts(session *self, byte_writer *writer)
{
    const state_hashes *hashes = &self->hashes;
    bool is_replaying = self->steps.is_replaying;
    bytes_put_number(writer, hashes->events);
    bytes_put_number(writer, is_replaying ? hashes->recorded.count : hashes->count);
    for (uint32_t i = 0; is_replaying && i < hashes->recorded.count; i++) {
        const recorded_part *each = &hashes->recorded.items[i];
        put_part(writer, (part_key){ each->kind, each->name }, each->hash);
    }
    for (uint32_t i = 0; !is_replaying && i < hashes->count; i++)
        put_part(writer, key_of(self, i), hashes->written[i]);
}

/* The search starts where the part was, which is nearly always where it is. */
static uint32_t find_part(const session *self, const recorded_part *wanted, uint32_t start)
{
    uint32_t count = self->hashes.count;
    for (uint32_t i = 0; i < count; i++) {
        part_key key = key_of(self, (start + i) % count);
        if (key.kind == wanted->kind && strcmp(key.name, wanted->name) == 0)
            return (start + i) % count;
    }
    return count;
}

void hashes_read_parts(session *self, byte_reader *reader)
{
    enum { MAX_PARTS = 4 * TW_MAX_COMPONENTS };
    state_hashes *hashes = &self->hashes;
    hashes->events = (uint32_t)bytes_get_number(reader, UINT32_MAX);
    uint64_t count = bytes_get_number(reader, MAX_PARTS);
    for (uint32_t i = 0; i < count && !reader->failed; i++) {
        recorded_part part = { .kind = (uint32_t)bytes_get_number(reader, UINT32_MAX) };
        snprintf(part.name, sizeof part.name, "%s", bytes_get_text(reader));
        part.hash = (uint32_t)bytes_get_number(reader, UINT32_MAX);
        part.part = find_part(self, &part, i);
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

static void add_label(error *list, part_key key)
{
    error_set(list, "%s%s%s", list->text, list->text[0] ? ", " : "", label_of(key));
}

/* A part that only one of the two sessions has must be empty, unless it is of a later kind. */
static void list_differences(session *self, error *list)
{
    state_hashes *hashes = &self->hashes;
    memset(hashes->written, 0, hashes->count * sizeof(uint32_t));
    for (uint32_t i = 0; i < hashes->recorded.count; i++) {
        const recorded_part *each = &hashes->recorded.items[i];
        hashes->written[each->part] = each->hash;
        if (each->part == hashes->count && each->hash && each->kind < PART_KINDS)
            add_label(list, (part_key){ each->kind, each->name });
    }
    for (uint32_t part = 0; part < hashes->count; part++)
        if (hashes->written[part] != hashes->current[part])
            add_label(list, key_of(self, part));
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
    list_differences(self, &list);
    if (!list.text[0])
        return REPLAY_SAME;
    error_set(problem, "tick %" PRIu64 " differs in %s", tw_world_tick(self->world), list.text);
    return REPLAY_DIFFERS;
}
