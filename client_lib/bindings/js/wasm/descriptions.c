/* Tells JavaScript where the members of structs are: the game's, and the library's own. */
#include "client_lib/bindings/js/wasm/exports.h"
#include "client_lib/core/state.h"
#include "protocol/schema/description.h"

_Static_assert(HEAP_ALIGNMENT == 16, "a struct that a native client can read, this one can too");

const char *js_component_name(const tw_component *component)
{
    return component->name;
}

uint32_t js_component_size(const tw_component *component)
{
    return component->size;
}

/* Every description here was made by this build, so its stride is that of tw_field. */
const tw_field *js_field_at(const tw_component *component, uint32_t index)
{
    return index < component->field_count ? &component->fields[index] : NULL;
}

const char *js_field_name(const tw_field *field)
{
    return field->name;
}

const char *js_field_type(const tw_field *field)
{
    return field->as == TW_ENTITY ? "entity" : description_type_name(field->type);
}

const tw_component *js_field_struct(const tw_field *field)
{
    return field->of;
}

uint32_t js_field_offset(const tw_field *field)
{
    return field->offset;
}

uint32_t js_field_size(const tw_field *field)
{
    return field->size;
}

uint32_t js_field_count_size(const tw_field *field)
{
    return field->count_type ? description_count_field(field).size : 0;
}

/* The server's descriptions have each count just before its elements. */
uint32_t js_field_count_distance(const tw_field *field)
{
    return field->count_type ? field->offset - field->count_offset : 0;
}

const tw_component *js_server_event_named(const tw_client *client, const char *name)
{
    const event_kinds *kinds = &client->mirror.components.events[FROM_SERVER];
    uint32_t number = catalog_find_event(kinds, name);
    return number < kinds->count ? kinds->items[number].description : NULL;
}

#define POINTER(Struct, member) \
    .name = #member, .type = TW_U32, .offset = offsetof(Struct, member), .size = sizeof(void *)

static const tw_field options[] = {
    { POINTER(tw_client_options, address) },    { POINTER(tw_client_options, session) },
    { POINTER(tw_client_options, name) },       { POINTER(tw_client_options, ticket) },
    { POINTER(tw_client_options, guest_key) },  { TW_FIELD(tw_client_options, timeout_ms) },
    { TW_FIELD(tw_client_options, verify) },    { TW_FIELD(tw_client_options, latency_ms) },
    { TW_FIELD(tw_client_options, jitter_ms) }, { TW_FIELD(tw_client_options, loss_percent) },
    { TW_FIELD(tw_client_options, seed) },      { POINTER(tw_client_options, client_version) },
    { POINTER(tw_client_options, token) },      { POINTER(tw_client_options, find) },
};

static const tw_field column_fields[] = {
    { POINTER(tw_column, entities) },
    { POINTER(tw_column, values) },
    { TW_FIELD(tw_column, count) },
};

static const tw_field change[] = {
    { TW_FIELD(tw_change, entity), .as = TW_ENTITY },
    { TW_FIELD(tw_change, tick) },
    { TW_FIELD(tw_change, kind) },
    { TW_FIELD(tw_change, request) },
    { POINTER(tw_change, component) },
    { POINTER(tw_change, data) },
};

static const tw_field payload_fields[] = {
    { POINTER(tw_payload, name) },
    { POINTER(tw_payload, bytes) },
    { TW_FIELD(tw_payload, size) },
    { TW_FIELD(tw_payload, received) },
};

static const tw_field part_fields[] = {
    { POINTER(tw_part, component) },
    { POINTER(tw_part, value) },
};

static const tw_field step[] = {
    { TW_FIELD(tw_step, entity), .as = TW_ENTITY },
    { TW_FIELD(tw_step, tick) },
    { POINTER(tw_step, input) },
    { TW_FIELD(tw_step, dt) },
    { TW_FIELD(tw_step, replay) },
};

static const tw_field status[] = {
    { POINTER(tw_client_status, game) },
    { POINTER(tw_client_status, input) },
    { POINTER(tw_client_status, position) },
    { POINTER(tw_client_status, mismatch) },
    { POINTER(tw_client_status, waiting) },
    { POINTER(tw_client_status, session) },
    { POINTER(tw_client_status, found) },
    { TW_FIELD(tw_client_status, transfers) },
    { TW_FIELD(tw_client_status, player), .as = TW_ENTITY },
    { TW_FIELD(tw_client_status, cause) },
    { TW_FIELD(tw_client_status, complete) },
    { TW_FIELD(tw_client_status, tick) },
    { TW_FIELD(tw_client_status, drawn_tick) },
    { TW_FIELD(tw_client_status, input_tick) },
    { TW_FIELD(tw_client_status, tick_rate) },
    { TW_FIELD(tw_client_status, welcomes) },
    { TW_FIELD(tw_client_status, schemas) },
    { TW_FIELD(tw_client_status, round_trip_ms) },
    { TW_FIELD(tw_client_status, jitter_ms) },
    { TW_FIELD(tw_client_status, delay_ms) },
    { TW_FIELD(tw_client_status, lead_ms) },
    { TW_FIELD(tw_client_status, bytes_received) },
    { TW_FIELD(tw_client_status, bytes_sent) },
    { TW_FIELD(tw_client_status, snapshots_received) },
    { TW_FIELD(tw_client_status, snapshots_lost) },
    { TW_FIELD(tw_client_status, inputs_sent) },
    { TW_FIELD(tw_client_status, late_inputs) },
    { TW_FIELD(tw_client_status, predicted) },
    { TW_FIELD(tw_client_status, corrections) },
    { TW_FIELD(tw_client_status, events_waiting) },
    { TW_FIELD(tw_client_status, verified) },
    { TW_FIELD(tw_client_status, mismatches) },
};

const tw_component *js_struct_named(const char *name)
{
    static const tw_component structs[] = {
        { TW_COMPONENT(tw_client_options, options) }, { TW_COMPONENT(tw_column, column_fields) },
        { TW_COMPONENT(tw_change, change) },          { TW_COMPONENT(tw_step, step) },
        { TW_COMPONENT(tw_client_status, status) },   { TW_COMPONENT(tw_payload, payload_fields) },
        { TW_COMPONENT(tw_part, part_fields) },
    };
    for (size_t i = 0; i < COUNT_OF(structs); i++)
        if (strcmp(structs[i].name, name) == 0)
            return &structs[i];
    return NULL;
}
