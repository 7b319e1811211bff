#include "server/admin/values.h"

#include "protocol/codec/attributes.h"
#include "protocol/schema/list.h"
#include "protocol/schema/scalar.h"
#include "protocol/schema/walk.h"
#include "server/ecs/host.h"

uint32_t values_count(const tw_component *description)
{
    uint32_t count = 0;
    for (field_walk at = { .owner = description }; walk_next(&at);)
        count += walk_length(&at.field) * (at.field.of ? 1 + values_count(at.field.of) : 1);
    return count;
}

void values_find_dead(const tw_world *world, const tw_component *description, const void *data,
                      json_t *ids)
{
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        bool may_hold_ids = at.field.of || at.field.as == TW_ENTITY;
        for (uint32_t i = 0; may_hold_ids && i < list_length(&at.field, data); i++) {
            const char *element = (const char *)data + walk_element(&at.field, i).offset;
            tw_entity entity = at.field.of ? 0 : scalar_load(element, TW_U64, sizeof entity);
            if (at.field.of)
                values_find_dead(world, at.field.of, element, ids);
            else if (entity && !ecs_alive(world, entity))
                json_object_set_new(ids, entity_digits(entity).text, json_null());
        }
    }
}

json_t *values_to_json(api_call *self, const tw_component *description, const void *data)
{
    json_conversion writing = { 0 };
    json_t *object = struct_to_json(&writing, description, data);
    self->has_doubles |= writing.has_doubles;
    return object;
}

bool values_from_json(api_call *self, const tw_component *description, void *data, json_t *object)
{
    json_conversion reading = { 0 };
    return struct_from_json(&reading, description, data, object) ||
           api_refuse(self, HTTP_BAD_REQUEST, "%s", reading.problem.text);
}

json_t *values_describe(const tw_component *description)
{
    json_t *fields = json_array();
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        json_t *object = json_object();
        const char *key;
        tw_value value;
        for (size_t cursor = 0; (key = attributes_next(&at.field, FORMAT_ADMIN, &cursor, &value));)
            json_object_set_new(object, key,
                                value.type == TW_STRING ? json_string(value.as.text)
                                : value.type == TW_U64  ? json_integer(value.as.integer)
                                : value.type == TW_F64  ? json_real(value.as.number)
                                                        : values_describe(at.field.of));
        if (at.field.count_type) /* the attribute is a number, as on the wire */
            json_object_set_new(object, "list", json_true());
        json_array_append_new(fields, object);
    }
    return fields;
}
