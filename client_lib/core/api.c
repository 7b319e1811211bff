/* The functions of <tickwire/client.h> that need no socket. */
#include "client_lib/core/client.h"
#include "client_lib/core/render_values.h"
#include "client_lib/core/state.h"

const char *tw_client_error(const tw_client *client)
{
    return client ? client->problem.text : "the client is NULL";
}

const tw_client_status *tw_client_get_status(const tw_client *client)
{
    return client ? &client->status : NULL;
}

/* False, with an error, if the client or the argument is NULL. The cast is safe because no client
 * is created const. */
static bool is_given(const tw_client *client, const void *argument, const char *what)
{
    if (client && !argument) {
        error problem;
        error_set(&problem, "no %s was given", what);
        client_fail((tw_client *)client, &problem);
    }
    return client && argument;
}

static bool is_description(tw_client *client, const tw_component *component)
{
    return is_given(client, component, "component") &&
           (component->name ||
            client_fail(client, &(error){ .text = "the component has no name" }));
}

static bool is_playing(tw_client *client)
{
    return (client->state != TW_CLOSED && client_has_joined(client)) ||
           client_fail(client, &(error){ .text = "the client is not connected" });
}

static bool can_send(tw_client *client, const tw_component *component)
{
    return is_description(client, component) && is_playing(client);
}

bool tw_client_send_input(tw_client *client, const tw_component *component, const void *data)
{
    return can_send(client, component) &&
           input_buffer_set(&client->inputs, &client->mirror.components, component, data,
                            client->render.time, &client->misfits, &client->problem);
}

bool tw_client_send_event(tw_client *client, const tw_component *kind, const void *data)
{
    if (!can_send(client, kind) ||
        !event_channel_send(&client->events, &client->mirror.components, kind, data,
                            client->inputs.tick + 1, &client->writer, &client->problem))
        return false;
    client->status.events_waiting++;
    return true;
}

uint32_t tw_client_send_request(tw_client *client, const tw_component *kind, const void *data)
{
    if (!can_send(client, kind))
        return 0;
    if (!features_have(client->welcome.features, FEATURE_REQUESTS))
        return client_fail(client, &(error){ .text = "the server is too old to answer requests" });
    uint32_t number =
        event_channel_request(&client->events, &client->mirror.components, kind, data,
                              client->inputs.tick + 1, &client->writer, &client->problem);
    client->status.events_waiting += number != 0;
    return number;
}

/* NULL on failure, and also before the join, when the mirror is simply empty. */
static column *find_column(tw_client *client, const tw_component *component)
{
    if (!is_description(client, component) || !client_has_joined(client))
        return NULL;
    error problem;
    column *values =
        column_set_find(&client->render.columns, &client->mirror.components, component, &problem);
    if (!values)
        client_fail(client, &problem);
    return values;
}

static column *active_column(tw_client *client, const tw_component *component)
{
    column *values = find_column(client, component);
    if (!values || values->active || render_activate_column(&client->render, values))
        return values;
    client_fail(client, ERROR_OUT_OF_MEMORY);
    return NULL;
}

static void *draw_row(tw_client *client, column *values, uint32_t row)
{
    return client->mode & TW_PREDICT ? glides_draw(&client->glides, values, row)
                                     : render_value(&client->render, values, row);
}

static uint32_t find_row(const tw_client *client, const column *values, tw_entity entity)
{
    return column_row_of(values, map_get(&client->render.slots, entity));
}

const void *tw_client_get_component(tw_client *client, tw_entity entity,
                                    const tw_component *component)
{
    column *values = active_column(client, component);
    uint32_t row = values ? find_row(client, values, entity) : COLUMN_NO_ROW;
    return row == COLUMN_NO_ROW ? NULL : draw_row(client, values, row);
}

static void draw_entity(tw_client *client, column *values, tw_entity entity)
{
    uint32_t row = find_row(client, values, entity);
    if (row != COLUMN_NO_ROW)
        draw_row(client, values, row);
}

bool tw_client_column(tw_client *client, const tw_component *component, tw_column *found)
{
    if (found)
        *found = (tw_column){ 0 };
    if (!is_given(client, found, "column"))
        return false;
    if (!component || !client_has_joined(client)) {
        *found = (tw_column){ client->render.ids.items, .count = client->render.ids.count };
        return true;
    }
    column *values = active_column(client, component);
    if (!values)
        return false;
    render_column(&client->render, values);
    for (uint32_t i = 0; i < client->predictor.entities.count; i++)
        draw_entity(client, values, client->predictor.entities.items[i].entity);
    for (uint32_t i = 0; i < client->glides.entities.count; i++)
        draw_entity(client, values, client->glides.entities.items[i].entity);
    *found =
        (tw_column){ values->entities.items, values->values.items, .count = values->rows.count };
    return true;
}

bool tw_client_read_newest(tw_client *client, tw_entity entity, const tw_component *component,
                           void *value)
{
    const column *values = find_column(client, component);
    if (!values || (component->size && !is_given(client, value, "value")))
        return false;
    const version *newest = mirror_find(&client->mirror, entity);
    const uint64_t *block = version_block(&client->mirror.components, newest, values->number);
    if (block && component->size)
        layout_store(&values->layouts[newest->audience], block, client->mirror.tick - newest->tick,
                     memset(value, 0, component->size));
    return block != NULL;
}

tw_entity tw_client_parent(const tw_client *client, tw_entity entity)
{
    const version *state = client ? render_state_find(&client->render, entity) : NULL;
    return state ? state->parent : 0;
}

bool tw_client_owns(const tw_client *client, tw_entity entity)
{
    const version *state = client ? render_state_find(&client->render, entity) : NULL;
    return state && state->audience == AUDIENCE_OWNER;
}

const tw_component *tw_client_component_at(const tw_client *client, uint32_t index)
{
    if (!client)
        return NULL;
    const catalog *components = &client->mirror.components;
    bool exists = client_has_joined(client) && index < components->components.count;
    return exists ? components->components.items[index].description : NULL;
}

const tw_component *tw_client_component_named(const tw_client *client, const char *name)
{
    if (!is_given(client, name, "name"))
        return NULL;
    return tw_client_component_at(client, catalog_find(&client->mirror.components, name));
}

const tw_component *tw_client_event_named(const tw_client *client, const char *name)
{
    if (!is_given(client, name, "name"))
        return NULL;
    const event_kinds *kinds = &client->mirror.components.events[FROM_CLIENT];
    uint32_t number = catalog_find_event(kinds, name);
    bool exists = client_has_joined(client) && number < kinds->count;
    return exists ? kinds->items[number].description : NULL;
}

uint64_t tw_client_bytes_of(const tw_client *client, const char *name)
{
    if (!is_given(client, name, "name"))
        return 0;
    const mirror *source = &client->mirror;
    uint32_t number = catalog_find(&source->components, name);
    return number < source->component_bits.count ? source->component_bits.items[number] / 8 : 0;
}

const tw_change *tw_client_next_change(tw_client *client)
{
    if (!client || client->next_change == client->render.changes.count)
        return NULL;
    return &client->render.changes.items[client->next_change++];
}

/* The render state switches at the next poll, so the values that the program holds stay valid. */
void tw_client_set_mode(tw_client *client, uint32_t mode)
{
    if (!client)
        return;
    client->mode = mode;
    if (!(mode & TW_PREDICT))
        glides_clear(&client->glides);
}

const tw_step *tw_client_next_step(tw_client *client)
{
    if (!client || !(client->mode & TW_PREDICT))
        return NULL;
    const predicted_entity *stepped = predictor_step(&client->predictor, client->inputs.tick);
    client->step.entity = 0;
    if (!stepped)
        return NULL;
    client->step = (tw_step){
        .entity = stepped->entity,
        .tick = stepped->newest,
        .input = input_buffer_get(&client->inputs, &client->mirror.components, stepped->newest),
        .dt = (float)(1.0 / client->game.tick_rate),
        .replay = stepped->newest <= stepped->replay_until,
    };
    client->status.predicted += !client->step.replay;
    return &client->step;
}

void *tw_client_predicted_component(tw_client *client, tw_entity entity,
                                    const tw_component *component)
{
    const column *values = find_column(client, component);
    return values ? predictor_value(&client->predictor, entity, values) : NULL;
}

tw_entity tw_client_predict_spawn(tw_client *client, uint32_t key, const tw_part *parts)
{
    if (!is_given(client, parts, "list of parts") || !is_playing(client))
        return 0;
    if (!(client->mode & TW_PREDICT))
        return client_fail(client, &(error){ .text = "predicting a spawn needs TW_PREDICT" });
    uint64_t newest =
        client->inputs.tick > client->mirror.tick ? client->inputs.tick : client->mirror.tick;
    return stand_ins_add(&client->stand_ins, key, client->step.entity ? client->step.tick : newest,
                         parts, &client->problem);
}
