#include "client_lib/bindings/godot/native/methods.h"

#include "client_lib/bindings/godot/native/structs.h"
#include "common/base/array.h"

#include <string.h>

static const tw_client_status *status_of(const method_call *call)
{
    static const tw_client_status none;
    return call->client ? tw_client_get_status(call->client) : &none;
}

/* Until the server has described its game, no name can be called wrong. */
static bool is_described(const method_call *call)
{
    return status_of(call)->tick_rate > 0;
}

static tw_entity entity_of(const method_call *call)
{
    return (tw_entity)call->integer;
}

static const tw_component *find_component(method_call *call, const char *name)
{
    const tw_component *found = tw_client_component_named(call->client, name);
    if (!found && is_described(call))
        error_set(&call->misuse, "the server syncs no component %.63s", name);
    return found;
}

/* The connection. */

static variant close_client(method_call *call)
{
    tw_client_destroy(call->client);
    call->client = NULL;
    return VARIANT_NULL;
}

static variant open_client(method_call *call)
{
    tw_client_options options = { 0 };
    close_client(call);
    if (structs_write_options(&options, call->dictionary, &call->misuse))
        call->client = tw_client_connect(&options);
    structs_free_options(&options);
    return VARIANT_NULL;
}

static variant poll_client(method_call *call)
{
    return variant_of_int(tw_client_poll(call->client, call->number));
}

static variant set_mode(method_call *call)
{
    tw_client_set_mode(call->client, (uint32_t)call->integer & (TW_INTERPOLATE | TW_PREDICT));
    return VARIANT_NULL;
}

static variant get_error(method_call *call)
{
    return variant_of_text(call->client ? tw_client_error(call->client)
                                        : "the client is not connected");
}

static variant get_status(method_call *call)
{
    return structs_read_status(status_of(call));
}

static variant get_bytes_of(method_call *call)
{
    find_component(call, call->name);
    return variant_of_int((int64_t)tw_client_bytes_of(call->client, call->name));
}

/* Sending. */

/* The dictionary as a struct, to free. NULL after a misuse, and before the join. */
static void *encode(method_call *call, const tw_component *description)
{
    return description ? values_write(description, call->dictionary, &call->misuse) : NULL;
}

static const tw_component *find_event(method_call *call)
{
    const tw_component *found = tw_client_event_named(call->client, call->name);
    if (!found && is_described(call))
        error_set(&call->misuse, "clients cannot send %.63s", call->name);
    return found;
}

static variant send_input(method_call *call)
{
    const tw_component *input = status_of(call)->input;
    if (!input && is_described(call))
        error_set(&call->misuse, "the game takes no input");
    void *data = encode(call, input);
    bool sent = data && tw_client_send_input(call->client, input, data);
    free(data);
    return variant_of_bool(sent);
}

static variant send_event(method_call *call)
{
    const tw_component *kind = find_event(call);
    void *data = encode(call, kind);
    bool sent = data && tw_client_send_event(call->client, kind, data);
    free(data);
    return variant_of_bool(sent);
}

static variant send_request(method_call *call)
{
    const tw_component *kind = find_event(call);
    void *data = encode(call, kind);
    uint32_t number = data ? tw_client_send_request(call->client, kind, data) : 0;
    free(data);
    return variant_of_int(number);
}

/* The mirror. A component that is absent is null. */

static variant get_component(method_call *call)
{
    const tw_component *component = find_component(call, call->name);
    if (!component)
        return VARIANT_NULL;
    return values_read(component,
                       tw_client_get_component(call->client, entity_of(call), component));
}

static variant has_component(method_call *call)
{
    const tw_component *component = find_component(call, call->name);
    return variant_of_bool(component &&
                           tw_client_get_component(call->client, entity_of(call), component));
}

static variant get_newest(method_call *call)
{
    const tw_component *component = find_component(call, call->name);
    void *data = component ? allocate_or_fail(component->size + 1, &call->misuse) : NULL;
    bool found = data && tw_client_read_newest(call->client, entity_of(call), component, data);
    variant fields = values_read(component, found ? data : NULL);
    free(data);
    return fields;
}

/* An empty name lists every entity. */
static variant get_entities(method_call *call)
{
    const tw_component *component = *call->name ? find_component(call, call->name) : NULL;
    tw_column column = { 0 };
    if (component || !*call->name)
        tw_client_column(call->client, component, &column);
    return variant_of_entities(column.entities, column.count);
}

static variant get_parent(method_call *call)
{
    return variant_of_int((int64_t)tw_client_parent(call->client, entity_of(call)));
}

static variant owns(method_call *call)
{
    return variant_of_bool(tw_client_owns(call->client, entity_of(call)));
}

static variant is_synced(method_call *call)
{
    return variant_of_bool(tw_client_component_named(call->client, call->name));
}

static variant get_component_names(method_call *call)
{
    variant names = variant_new_array();
    const tw_component *each;
    for (uint32_t i = 0; (each = tw_client_component_at(call->client, i)); i++)
        variant_append(&names, variant_of_text(each->name));
    return names;
}

static variant next_change(method_call *call)
{
    const tw_change *change = tw_client_next_change(call->client);
    return change ? structs_read_change(change) : variant_new_dictionary();
}

/* Prediction. */

static variant next_step(method_call *call)
{
    const tw_step *step = tw_client_next_step(call->client);
    return step ? structs_read_step(step, status_of(call)->input) : variant_new_dictionary();
}

static void *find_predicted(const method_call *call, const tw_component *component)
{
    return component ? tw_client_predicted_component(call->client, entity_of(call), component)
                     : NULL;
}

static variant get_predicted(method_call *call)
{
    const tw_component *component = find_component(call, call->name);
    return values_read(component, find_predicted(call, component));
}

static variant set_predicted(method_call *call)
{
    const tw_component *component = find_component(call, call->name);
    void *predicted = find_predicted(call, component);
    void *data = predicted ? encode(call, component) : NULL;
    if (data)
        memcpy(predicted, data, component->size);
    free(data);
    return VARIANT_NULL;
}

typedef struct part_list {
    method_call *call;
    ARRAY(tw_part) parts;
} part_list;

static bool add_part(void *context, const char *name, const variant *fields, error *problem)
{
    part_list *list = context;
    const tw_component *component = find_component(list->call, name);
    void *value = component ? values_write(component, fields, problem) : NULL;
    if (value && array_push(&list->parts, (tw_part){ component, value }))
        return true;
    free(value);
    return false;
}

static variant predict_spawn(method_call *call)
{
    part_list list = { .call = call };
    tw_entity stand_in = 0;
    if (call->integer < 0 || call->integer > UINT32_MAX)
        error_set(&call->misuse, "a spawn's key must be from 0 to 4294967295");
    else if (values_each_entry(call->dictionary, add_part, &list, &call->misuse) &&
             array_push(&list.parts, (tw_part){ 0 }))
        stand_in = tw_client_predict_spawn(call->client, (uint32_t)call->integer, list.parts.items);
    for (uint32_t i = 0; i < list.parts.count; i++)
        free((void *)list.parts.items[i].value);
    array_free(&list.parts);
    return variant_of_int((int64_t)stand_in);
}

const method methods[] = {
    { "open", open_client, { VARIANT_DICTIONARY } },
    { "close", close_client, { 0 } },
    { "poll", poll_client, { VARIANT_FLOAT } },
    { "set_mode", set_mode, { VARIANT_INT } },
    { "get_error", get_error, { 0 } },
    { "get_status", get_status, { 0 } },
    { "get_bytes_of", get_bytes_of, { VARIANT_TEXT } },
    { "send_input", send_input, { VARIANT_DICTIONARY } },
    { "send_event", send_event, { VARIANT_TEXT, VARIANT_DICTIONARY } },
    { "send_request", send_request, { VARIANT_TEXT, VARIANT_DICTIONARY } },
    { "get_component", get_component, { VARIANT_INT, VARIANT_TEXT } },
    { "has_component", has_component, { VARIANT_INT, VARIANT_TEXT } },
    { "get_newest", get_newest, { VARIANT_INT, VARIANT_TEXT } },
    { "get_entities", get_entities, { VARIANT_TEXT } },
    { "get_parent", get_parent, { VARIANT_INT } },
    { "owns", owns, { VARIANT_INT } },
    { "is_synced", is_synced, { VARIANT_TEXT } },
    { "get_component_names", get_component_names, { 0 } },
    { "next_change", next_change, { 0 } },
    { "next_step", next_step, { 0 } },
    { "get_predicted", get_predicted, { VARIANT_INT, VARIANT_TEXT } },
    { "set_predicted", set_predicted, { VARIANT_INT, VARIANT_TEXT, VARIANT_DICTIONARY } },
    { "predict_spawn", predict_spawn, { VARIANT_INT, VARIANT_DICTIONARY } },
    { 0 },
};

static bool take_argument(method_call *call, variant_kind kind, const variant *given)
{
    if (variant_kind_of(given) != kind)
        return false;
    if (kind == VARIANT_INT)
        call->integer = variant_to_int(given);
    else if (kind == VARIANT_FLOAT)
        call->number = variant_to_float(given);
    else if (kind == VARIANT_DICTIONARY)
        call->dictionary = given;
    else
        call->name = variant_to_text(given);
    return kind != VARIANT_TEXT || call->name;
}

variant method_run(const method *self, method_call *call, const variant *const *arguments,
                   int64_t count)
{
    int taken = 0;
    while (taken < count && self->parameters[taken] &&
           take_argument(call, self->parameters[taken], arguments[taken]))
        taken++;
    variant result = VARIANT_NULL;
    if (taken == count && !self->parameters[taken])
        result = self->run(call);
    else
        error_set(&call->misuse, "argument %d of %s is wrong or missing", taken + 1, self->name);
    free(call->name);
    return result;
}
