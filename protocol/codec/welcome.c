#include "protocol/codec/welcome.h"

#include "common/base/random.h"
#include "protocol/codec/attributes.h"
#include "protocol/wire/wire.h"

#include <errno.h>
#include <inttypes.h>

/* Enough for thousands of years, and small enough that a double holds fractions of a tick. */
#define MAX_TICK ((uint64_t)1 << 44)

static const char *const event_keys[SENDER_COUNT] = { "server_events", "client_events" };

uint64_t welcome_write_schema(control_writer *schema, const welcome_game *game,
                              const catalog *components)
{
    control_restart(schema);
    msgpack_pack_map(&schema->packer, components->input ? 7 : 6);
    control_put_text_entry(schema, "game", game->name);
    control_put_text_entry(schema, "position", game->position);
    control_put_number_entry(schema, "tick_rate", game->tick_rate);
    control_put_text(schema, "components");
    msgpack_pack_array(&schema->packer, components->components.count);
    for (uint32_t i = 0; i < components->components.count; i++)
        attributes_write(schema, components->components.items[i].description, FORMAT_WELCOME);
    for (sender from = 0; from < SENDER_COUNT; from++) {
        control_put_text(schema, event_keys[from]);
        msgpack_pack_array(&schema->packer, components->events[from].count);
        for (uint32_t i = 0; i < components->events[from].count; i++)
            attributes_write(schema, components->events[from].items[i].description, FORMAT_WELCOME);
    }
    if (components->input) {
        control_put_text(schema, "input");
        attributes_write(schema, components->input, FORMAT_WELCOME);
    }
    return random_hash(0, schema->bytes.items, schema->bytes.count);
}

void welcome_write(control_writer *writer, const welcome *self, const control_writer *schema)
{
    bool follows = features_have(self->features, FEATURE_TRANSFERS);
    control_begin(writer, "welcome",
                  (follows ? 9 : 7) + features_entry_count(self->features) +
                      (self->snapshot_interval > 1));
    control_put_number_entry(writer, "version", WIRE_VERSION);
    control_put_number_entry(writer, "player", self->player);
    control_put_number_entry(writer, "tick", self->tick);
    control_put_number_entry(writer, "grace_ms", self->grace_ms);
    control_put_number_entry(writer, "epoch", self->epoch);
    control_put_number_entry(writer, "schema_id", self->schema_id);
    if (self->snapshot_interval > 1)
        control_put_number_entry(writer, "snapshot_interval", self->snapshot_interval);
    features_put(writer, self->features);
    if (follows) {
        control_put_text_entry(writer, "session", self->session);
        control_put_number_entry(writer, "transfers", self->transfers);
    }
    control_put_text(writer, "schema");
    control_put_encoded(writer, schema->bytes.items, schema->bytes.count);
}

static bool read_catalog(const msgpack_object *map, catalog *components, msgpack_zone *zone,
                         error *problem)
{
    const tw_component *read;
    const msgpack_object *list = control_find(map, "components", MSGPACK_OBJECT_ARRAY);
    if (!list)
        return error_fail(problem, "it lists no components");
    for (uint32_t i = 0; i < list->via.array.size; i++) {
        read = attributes_read(&list->via.array.ptr[i], FORMAT_WELCOME, zone, problem);
        if (!read || !catalog_add(components, read, problem))
            return false;
    }
    for (sender from = 0; from < SENDER_COUNT; from++) {
        list = control_find(map, event_keys[from], MSGPACK_OBJECT_ARRAY);
        for (uint32_t i = 0; list && i < list->via.array.size; i++) {
            read = attributes_read(&list->via.array.ptr[i], FORMAT_WELCOME, zone, problem);
            if (!read || !catalog_add_event(components, from, read, problem))
                return false;
        }
    }
    const msgpack_object *input = control_find(map, "input", MSGPACK_OBJECT_MAP);
    read = input ? attributes_read(input, FORMAT_WELCOME, zone, problem) : NULL;
    return !input || (read && catalog_set_input(components, read, problem));
}

bool welcome_read(const control_message *parsed, welcome *self, error *problem)
{
    const msgpack_object *map = &parsed->root;
    uint64_t server_version = 0;
    if (!control_get_number(map, "version", UINT64_MAX, &server_version) ||
        server_version != WIRE_VERSION)
        return error_fail(problem, "the server speaks protocol version %" PRIu64 ", the client %d",
                          server_version, WIRE_VERSION);

    uint64_t grace_ms;
    if (!control_get_number(map, "player", UINT64_MAX, &self->player) ||
        !control_get_number(map, "tick", MAX_TICK, &self->tick) ||
        !control_get_number(map, "schema_id", UINT64_MAX, &self->schema_id) ||
        !control_get_number(map, "epoch", UINT64_MAX, &self->epoch) ||
        !control_get_number(map, "grace_ms", UINT32_MAX, &grace_ms))
        return error_fail(problem, "the server's welcome is malformed");
    self->grace_ms = (uint32_t)grace_ms;
    self->features = features_get(map);
    uint64_t interval;
    bool has_interval = control_get_number(map, "snapshot_interval", WIRE_MAX_TICK_RATE, &interval);
    self->snapshot_interval = has_interval && interval ? (uint32_t)interval : 1;
    uint64_t transfers = 0;
    if (features_have(self->features, FEATURE_TRANSFERS) &&
        (!control_get_text(map, "session", self->session, sizeof self->session) ||
         !control_get_number(map, "transfers", UINT32_MAX, &transfers)))
        return error_fail(problem, "the server's welcome is malformed");
    self->transfers = (uint32_t)transfers;
    return true;
}

bool welcome_read_schema(const control_message *parsed, welcome_game *game, catalog *components,
                         msgpack_zone *zone, error *problem)
{
    const msgpack_object *map = control_find(&parsed->root, "schema", MSGPACK_OBJECT_MAP);
    uint64_t tick_rate;
    if (!map || !control_get_number(map, "tick_rate", WIRE_MAX_TICK_RATE, &tick_rate) ||
        !tick_rate || !control_get_text(map, "game", game->name, sizeof game->name) ||
        !control_get_text(map, "position", game->position, sizeof game->position))
        return error_fail(problem, "the server's welcome is malformed");
    game->tick_rate = (uint32_t)tick_rate;
    errno = 0;
    if (read_catalog(map, components, zone, problem))
        return true;
    if (errno == ENOMEM)
        return error_fail(problem, "out of memory");
    return error_fail(problem, "the server's schema is wrong: %s", problem->text);
}
