#include "protocol/codec/welcome.h"

#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"

#include <inttypes.h>

static void put_number_if_set(message_writer *writer, const char *key, uint32_t number)
{
    if (number)
        message_put_number_entry(writer, key, number);
}

static void put_real_if_set(message_writer *writer, const char *key, double number)
{
    if (number != 0) {
        message_put_text(writer, key);
        msgpack_pack_double(&writer->packer, number);
    }
}

static void put_struct(message_writer *writer, const tw_component *component);

static void put_field(message_writer *writer, const tw_field *field)
{
    int optional = !!field->as + !!field->motion + !!field->sync + (field->precision != 0) +
                   (field->min != 0) + (field->max != 0) + !!field->of;
    msgpack_pack_map(&writer->packer, 3 + (size_t)optional);
    message_put_text_entry(writer, "name", field->name);
    message_put_number_entry(writer, "type", field->type);
    message_put_number_entry(
        writer, "length",
        field->type == TW_STRING ? field->size : field->size / description_element_size(field));
    put_number_if_set(writer, "as", field->as);
    put_number_if_set(writer, "motion", field->motion);
    put_number_if_set(writer, "sync", field->sync);
    put_real_if_set(writer, "precision", field->precision);
    put_real_if_set(writer, "min", field->min);
    put_real_if_set(writer, "max", field->max);
    if (field->of) {
        message_put_text(writer, "of");
        put_struct(writer, field->of);
    }
}

static void put_struct(message_writer *writer, const tw_component *component)
{
    size_t count = 0;
    for (uint32_t i = 0; i < component->field_count; i++)
        count += description_field(component, i).sync != TW_SYNC_NONE;

    msgpack_pack_map(&writer->packer, 3);
    message_put_text_entry(writer, "name", component->name);
    message_put_number_entry(writer, "sync", component->sync);
    message_put_text(writer, "fields");
    msgpack_pack_array(&writer->packer, count);
    for (uint32_t i = 0; i < component->field_count; i++) {
        tw_field field = description_field(component, i);
        if (field.sync != TW_SYNC_NONE)
            put_field(writer, &field);
    }
}

void welcome_write(message_writer *writer, const welcome *greeting, const catalog *components)
{
    message_begin(writer, "welcome", components->input ? 8 : 7);
    message_put_number_entry(writer, "version", WIRE_VERSION);
    message_put_text_entry(writer, "game", greeting->game);
    message_put_text_entry(writer, "position", greeting->position);
    message_put_number_entry(writer, "player", greeting->player);
    message_put_number_entry(writer, "tick", greeting->tick);
    message_put_number_entry(writer, "tick_rate", greeting->tick_rate);
    message_put_text(writer, "components");
    msgpack_pack_array(&writer->packer, components->components.count);
    for (uint32_t i = 0; i < components->components.count; i++)
        put_struct(writer, components->components.items[i].description);
    if (components->input) {
        message_put_text(writer, "input");
        put_struct(writer, components->input);
    }
}

static uint32_t get_number_or_zero(const msgpack_object *map, const char *key)
{
    uint64_t number = 0;
    message_get_number(map, key, DESCRIPTION_MAX_SIZE, &number);
    return (uint32_t)number;
}

static double get_real_or_zero(const msgpack_object *map, const char *key)
{
    const msgpack_object *value = message_find(map, key, MSGPACK_OBJECT_FLOAT64);
    return value ? value->via.f64 : 0;
}

/* NULL, which no description passes its check with, if there is none. */
static const char *get_name(const msgpack_object *map, msgpack_zone *zone)
{
    char name[TW_MAX_NAME + 1];
    if (!message_get_text(map, "name", name, sizeof name))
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
        tw_component *inner = get_struct(message_find(map, "of", MSGPACK_OBJECT_MAP), zone);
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
    const msgpack_object *list = map ? message_find(map, "fields", MSGPACK_OBJECT_ARRAY) : NULL;
    if (!list || list->via.array.size > DESCRIPTION_MAX_FIELDS)
        return NULL;
    uint32_t count = list->via.array.size;
    tw_component *made = msgpack_zone_malloc(zone, sizeof *made);
    tw_field *fields = msgpack_zone_malloc(zone, count * sizeof *fields);
    if (!made || !fields)
        return NULL;

    *made = (tw_component){ TW_DESCRIBE_(get_name(map, zone), fields, count, 0, 1),
                            .sync = get_number_or_zero(map, "sync") };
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

static bool get_catalog(const msgpack_object *map, catalog *components, msgpack_zone *zone,
                        error *problem)
{
    const msgpack_object *list = message_find(map, "components", MSGPACK_OBJECT_ARRAY);
    if (!list)
        return error_fail(problem, "it lists no components");
    for (uint32_t i = 0; i < list->via.array.size; i++) {
        const tw_component *component = get_component(&list->via.array.ptr[i], zone, problem);
        if (!component || !catalog_add(components, component, problem))
            return false;
    }

    const msgpack_object *described = message_find(map, "input", MSGPACK_OBJECT_MAP);
    if (!described)
        return true;
    const tw_component *input = get_component(described, zone, problem);
    return input && catalog_set_input(components, input, problem);
}

bool welcome_read(const message *parsed, welcome *greeting, catalog *components, msgpack_zone *zone,
                  error *problem)
{
    const msgpack_object *map = &parsed->root;
    uint64_t spoken = 0;
    if (!message_get_number(map, "version", UINT64_MAX, &spoken) || spoken != WIRE_VERSION)
        return error_fail(problem, "the server speaks protocol version %" PRIu64 ", the client %d",
                          spoken, WIRE_VERSION);

    greeting->tick_rate = get_number_or_zero(map, "tick_rate");
    if (!message_get_text(map, "game", greeting->game, sizeof greeting->game) ||
        !message_get_text(map, "position", greeting->position, sizeof greeting->position) ||
        !message_get_number(map, "player", UINT64_MAX, &greeting->player) ||
        !message_get_number(map, "tick", INT64_MAX, &greeting->tick) || greeting->tick_rate == 0 ||
        greeting->tick_rate > WIRE_MAX_TICK_RATE)
        return error_fail(problem, "the server's welcome is malformed");
    return get_catalog(map, components, zone, problem) ||
           error_fail(problem, "the server's schema is wrong: %s", problem->text);
}
