/* The public functions that read the mirror and set the input. */
#include "client_lib/core/state.h"

/* Why a client closed matters more than any call that failed afterwards. */
static bool refuse(tw_client *client, const error *problem)
{
    if (client->state != TW_CLOSED)
        client->problem = *problem;
    return false;
}

const char *tw_client_error(const tw_client *client)
{
    return client->problem.text;
}

const tw_client_status *tw_client_get_status(const tw_client *client)
{
    return &client->status;
}

bool tw_client_send_input(tw_client *client, const tw_component *component, const void *data)
{
    const catalog *components = &client->held.components;
    error problem = { "the client is not connected" };
    if (client->state != TW_CONNECTED)
        return refuse(client, &problem);
    if (!component || (component != components->input && component != client->bound_input)) {
        error_set(&problem, "%s is not the game's input, or is not in the client's options",
                  component ? component->name : "NULL");
        return refuse(client, &problem);
    }

    const layout *shape =
        component == components->input ? &components->input_layout : &client->bound_input_layout;
    memset(client->input, 0, components->input_layout.word_count * sizeof *client->input);
    for (uint32_t i = 0; i < shape->leaves.count; i++)
        leaf_capture(&shape->leaves.items[i], data, client->input);
    client->has_input = true;
    return true;
}

static column *column_of(tw_client *client, const tw_component *component)
{
    error problem;
    column *values = mirror_column(&client->held, component, &problem);
    if (!values)
        refuse(client, &problem);
    return values;
}

/* Before the join the mirror is empty, which is no error. */
static bool has_joined(const tw_client *client)
{
    return client->status.tick_rate != 0;
}

const void *tw_client_get_component(tw_client *client, tw_entity entity,
                                    const tw_component *component)
{
    column *values = has_joined(client) ? column_of(client, component) : NULL;
    uint32_t handle = map_get(&client->held.handles, entity);
    if (!values || handle >= values->row_after.count || !values->row_after.items[handle])
        return NULL;
    return mirror_refresh(&client->held, values, values->row_after.items[handle] - 1);
}

bool tw_client_column(tw_client *client, const tw_component *component, tw_column *found)
{
    *found = (tw_column){ 0 };
    if (!component || !has_joined(client)) {
        found->entities = client->held.ids.items;
        found->count = client->held.ids.count;
        return true;
    }
    column *values = column_of(client, component);
    if (!values)
        return false;
    for (uint32_t row = 0; row < values->rows.count; row++)
        mirror_refresh(&client->held, values, row);
    *found = (tw_column){ .entities = values->entities.items,
                          .values = values->values.items,
                          .count = values->rows.count };
    return true;
}

tw_entity tw_client_parent(const tw_client *client, tw_entity entity)
{
    const version *newest = mirror_find(&client->held, entity);
    return newest ? newest->parent : 0;
}

bool tw_client_owns(const tw_client *client, tw_entity entity)
{
    const version *newest = mirror_find(&client->held, entity);
    return newest && newest->audience == AUDIENCE_OWNER;
}

const tw_component *tw_client_component_at(const tw_client *client, uint32_t index)
{
    const catalog *components = &client->held.components;
    return has_joined(client) && index < components->components.count
               ? components->components.items[index].description
               : NULL;
}

const tw_component *tw_client_component_named(const tw_client *client, const char *name)
{
    return tw_client_component_at(client, catalog_find(&client->held.components, name));
}

uint64_t tw_client_bytes_of(const tw_client *client, const char *name)
{
    uint32_t number = catalog_find(&client->held.components, name);
    return number < client->held.component_bits.count
               ? client->held.component_bits.items[number] / 8
               : 0;
}

const tw_change *tw_client_next_change(tw_client *client)
{
    if (client->changes_taken == client->held.changes.count)
        return NULL;
    return &client->held.changes.items[client->changes_taken++];
}
