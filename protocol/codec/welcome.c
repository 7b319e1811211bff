#include "protocol/codec/welcome.h"

#include "common/base/random.h"
#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"

#include <errno.h>
#include <inttypes.h>

/* Millennia of play, and a double still tells the fractions of a tick apart. */
#define MAX_TICK ((uint64_t)1 << 44)

static const char *const event_keys[SENDER_COUNT] = { "server_events", "client_events" };

static void put_number_if_set(control_writer *writer, const char *key, uint32_t number)
{
    if (number)
        control_put_number_entry(writer, key, number);
}

static void put_real_if_set(control_writer *writer, const char *key, double number)
{
    if (number != 0) {
        control_put_text(writer, key);
        msgpack_pack_double(&writer->packer, number);
    }
}

static void put_struct(control_writer *writer, const tw_component *component);

static void put_field(control_writer *writer, const tw_field *field)
{
    int optional = !!field->as + !!field->motion + !!field->sync + (field->precision != 0) +
                   (field->min != 0) + (field->max != 0) + !!field->of;
    msgpack_pack_map(&writer->packer, 3 + (size_t)optional);
    control_put_text_entry(writer, "name", field->name);
    control_put_number_entry(writer, "type", field->type);
    control_put_number_entry(
        writer, "length",
        field->type == TW_STRING ? field->size : field->size / description_element_size(field));
    put_number_if_set(writer, "as", field->as);
    put_number_if_set(writer, "motion", field->motion);
    put_number_if_set(writer, "sync", field->sync);
    put_real_if_set(writer, "precision", field->precision);
    put_real_if_set(writer, "min", field->min);
    put_real_if_set(writer, "max", field->max);
    if (field->of) {
        control_put_text(writer, "of");
        put_struct(writer, field->of);
    }
}

static void put_struct(control_writer *writer, const tw_component *component)
{
    size_t count = 0;
    for (uint32_t i = 0; i < component->field_count; i++)
        count += description_field(component, i).sync != TW_SYNC_NONE;

    msgpack_pack_map(&writer->packer, component->predicted ? 4 : 3);
    control_put_text_entry(writer, "name", component->name);
    put_number_if_set(writer, "predicted", component->predicted != 0);
    control_put_number_entry(writer, "sync", component->sync);
    control_put_text(writer, "fields");
    msgpack_pack_array(&writer->packer, count);
    for (uint32_t i = 0; i < component->field_count; i++) {
        tw_field field = description_field(component, i);
        if (field.sync != TW_SYNC_NONE)
            put_field(writer, &field);
    }
}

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
        put_struct(schema, components->components.items[i].description);
    for (sender from = 0; from < SENDER_COUNT; from++) {
        control_put_text(schema, event_keys[from]);
        msgpack_pack_array(&schema->packer, components->events[from].count);
        for (uint32_t i = 0; i < components->events[from].count; i++)
            put_struct(schema, components->events[from].items[i].description);
    }
    if (components->input) {
        control_put_text(schema, "input");
        put_struct(schema, components->input);
    }
    return random_hash(0, schema->bytes.items, schema->bytes.count);
}

void welcome_write(control_writer *writer, const welcome *greeting, const control_writer *schema)
{
    control_begin(writer, "welcome", 7);
    control_put_number_entry(writer, "version", WIRE_VERSION);
    control_put_number_entry(writer, "player", greeting->player);
    control_put_number_entry(writer, "tick", greeting->tick);
    control_put_number_entry(writer, "grace_ms", greeting->grace_ms);
    control_put_number_entry(writer, "epoch", greeting->epoch);
    control_put_number_entry(writer, "schema_id", greeting->schema_id);
    control_put_text(writer, "schema");
    control_put_encoded(writer, schema->bytes.items, schema->bytes.count);
}

static uint32_t get_number_or_zero(const msgpack_object *map, const char *key)
{
    uint64_t number = 0;
    control_get_number(map, key, DESCRIPTION_MAX_SIZE, &number);
    return (uint32_t)number;
}

static double get_real_or_zero(const msgpack_object *map, const char *key)
{
    const msgpack_object *value = control_find(map, key, MSGPACK_OBJECT_FLOAT64);
    return value ? value->via.f64 : 0;
}

/* NULL, which no description passes its check with, if there is none. */
static const char *get_name(const msgpack_object *map, msgpack_zone *zone)
{
    char name[TW_MAX_NAME + 1];
    if (!control_get_text(map, "name", name, sizeof name))
        return NULL;
    char *kept = msgpack_zone_malloc(zone, strlen(name) + 1);
    return kept ? memcpy(kept, name, strlen(name) + 1) : NULL;
}

static uint32_t align_up(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

static tw_component *get_struct(const msgpack_object *map, msgpack_zone *zone);

/* Places the field at the end of `owner`, as a C compiler would. */
static bool get_field(const msgpack_object *map, msgpack_zone *zone, tw_component *owner,
                      tw_field *field)
{
    *field = (tw_field){
        .name = get_name(map, zone),
        .type = get_number_or_zero(map, "type"),
        .size = 1,
        .as = get_number_or_zero(map, "as"),
        .precision = get_real_or_zero(map, "precision"),
        .min = get_real_or_zero(map, "min"),
        .max = get_real_or_zero(map, "max"),
        .motion = get_number_or_zero(map, "motion"),
        .sync = get_number_or_zero(map, "sync"),
    };
    if (field->type < TW_BOOL || field->type > TW_STRUCT)
        return false;
    if (field->type == TW_STRUCT) {
        tw_component *inner = get_struct(control_find(map, "of", MSGPACK_OBJECT_MAP), zone);
        if (!inner)
            return false;
        /* One with no synced field still has elements to count. */
        inner->size += inner->size == 0;
        field->of = inner;
    }

    uint32_t element_size = description_element_size(field);
    uint32_t alignment = field->of                ? field->of->alignment
                         : field->type == TW_QUAT ? alignof(tw_quat)
                                                  : element_size;
    uint64_t size = (uint64_t)element_size * get_number_or_zero(map, "length");
    if (owner->size + size > DESCRIPTION_MAX_SIZE)
        return false;
    field->size = (uint32_t)size;
    field->offset = align_up(owner->size, alignment);
    owner->size = field->offset + field->size;
    if (owner->alignment < alignment)
        owner->alignment = alignment;
    return true;
}

/* msgpack-c's own limit on nesting bounds the recursion. */
static tw_component *get_struct(const msgpack_object *map, msgpack_zone *zone)
{
    const msgpack_object *list = map ? control_find(map, "fields", MSGPACK_OBJECT_ARRAY) : NULL;
    if (!list || list->via.array.size > DESCRIPTION_MAX_FIELDS)
        return NULL;
    uint32_t count = list->via.array.size;
    tw_component *made = msgpack_zone_malloc(zone, sizeof *made);
    tw_field *fields = msgpack_zone_malloc(zone, count * sizeof *fields);
    if (!made || !fields)
        return NULL;

    *made = (tw_component){ TW_DESCRIBE_(get_name(map, zone), fields, count, 0, 1),
                            .sync = get_number_or_zero(map, "sync"),
                            .predicted = get_number_or_zero(map, "predicted") };
    for (uint32_t i = 0; i < count; i++)
        if (!get_field(&list->via.array.ptr[i], zone, made, &fields[i]))
            return NULL;
    made->size = align_up(made->size, made->alignment);
    return made;
}

static const tw_component *get_component(const msgpack_object *map, msgpack_zone *zone,
                                         error *problem)
{
    const tw_component *component = get_struct(map, zone);
    if (!component)
        error_set(problem, "a component is malformed");
    return component && description_check(component, problem) ? component : NULL;
}

static bool get_events(const msgpack_object *map, sender from, catalog *components,
                       msgpack_zone *zone, error *problem)
{
    const msgpack_object *list = control_find(map, event_keys[from], MSGPACK_OBJECT_ARRAY);
    for (uint32_t i = 0; list && i < list->via.array.size; i++) {
        const tw_component *kind = get_component(&list->via.array.ptr[i], zone, problem);
        if (!kind || !catalog_add_event(components, from, kind, problem))
            return false;
    }
    return true;
}

static bool get_catalog(const msgpack_object *map, catalog *components, msgpack_zone *zone,
                        error *problem)
{
    const msgpack_object *list = control_find(map, "components", MSGPACK_OBJECT_ARRAY);
    if (!list)
        return error_fail(problem, "it lists no components");
    for (uint32_t i = 0; i < list->via.array.size; i++) {
        const tw_component *component = get_component(&list->via.array.ptr[i], zone, problem);
        if (!component || !catalog_add(components, component, problem))
            return false;
    }

    for (sender from = 0; from < SENDER_COUNT; from++)
        if (!get_events(map, from, components, zone, problem))
            return false;

    const msgpack_object *described = control_find(map, "input", MSGPACK_OBJECT_MAP);
    if (!described)
        return true;
    const tw_component *input = get_component(described, zone, problem);
    return input && catalog_set_input(components, input, problem);
}

bool welcome_read(const control_message *parsed, welcome *greeting, error *problem)
{
    const msgpack_object *map = &parsed->root;
    uint64_t spoken = 0;
    if (!control_get_number(map, "version", UINT64_MAX, &spoken) || spoken != WIRE_VERSION)
        return error_fail(problem, "the server speaks protocol version %" PRIu64 ", the client %d",
                          spoken, WIRE_VERSION);

    uint64_t grace_ms;
    if (!control_get_number(map, "player", UINT64_MAX, &greeting->player) ||
        !control_get_number(map, "tick", MAX_TICK, &greeting->tick) ||
        !control_get_number(map, "schema_id", UINT64_MAX, &greeting->schema_id) ||
        !control_get_number(map, "epoch", UINT64_MAX, &greeting->epoch) ||
        !control_get_number(map, "grace_ms", UINT32_MAX, &grace_ms))
        return error_fail(problem, "the server's welcome is malformed");
    greeting->grace_ms = (uint32_t)grace_ms;

    return true;
}

bool welcome_read_schema(const control_message *parsed, welcome_game *game, catalog *components,
                         msgpack_zone *zone, error *problem)
{
    const msgpack_object *map = control_find(&parsed->root, "schema", MSGPACK_OBJECT_MAP);
    game->tick_rate = map ? get_number_or_zero(map, "tick_rate") : 0;
    if (game->tick_rate == 0 || game->tick_rate > WIRE_MAX_TICK_RATE ||
        !control_get_text(map, "game", game->name, sizeof game->name) ||
        !control_get_text(map, "position", game->position, sizeof game->position))
        return error_fail(problem, "the server's welcome is malformed");
    errno = 0;
    if (get_catalog(map, components, zone, problem))
        return true;
    if (errno == ENOMEM)
        return error_fail(problem, "out of memory");
    return error_fail(problem, "the server's schema is wrong: %s", problem->text);
}
