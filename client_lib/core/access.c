/* The public functions, but for those that need a socket. */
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

/* Sending. */

static bool may_send(tw_client *client)
{
    return (client->state != TW_CLOSED && client_has_joined(client)) ||
           refuse(client, &(error){ .text = "the client is not connected" });
}

bool tw_client_send_input(tw_client *client, const tw_component *component, const void *data)
{
    if (!may_send(client))
        return false;
    if (hands_set(&client->controls, &client->held.components, component, data, client->shown.time))
        return true;
    error problem;
    error_set(&problem, "%s is not the game's input, or is not in the client's options",
              component ? component->name : "NULL");
    return refuse(client, &problem);
}

bool tw_client_send_event(tw_client *client, const tw_component *kind, const void *data)
{
    error problem;
    return may_send(client) &&
           (exchange_queue(&client->events, &client->held.components, kind, data,
                           client->controls.tick + 1, &client->message, &problem) ||
            refuse(client, &problem));
}

/* Reading. Before the join the mirror is empty, which is no error. */

static column *column_of(tw_client *client, const tw_component *component, bool filled)
{
    if (!client_has_joined(client))
        return NULL;
    error problem;
    column *values =
        (filled ? stage_column : stage_find_column)(&client->shown, component, &problem);
    if (!values)
        refuse(client, &problem);
    return values;
}

static const void *draw_predicted(tw_client *client, column *values, tw_entity entity)
{
    uint32_t row = column_row_of(values, map_get(&client->shown.actor_numbers, entity));
    if (row == COLUMN_NO_ROW || !(client->mode & TW_PREDICT) ||
        !predictor_draw(&client->ahead, entity, values, client->time.input - 1,
                        column_value(values, row)))
        return NULL;
    values->rows.items[row].holds_until = COLUMN_CHANGED;
    return column_value(values, row);
}

const void *tw_client_get_component(tw_client *client, tw_entity entity,
                                    const tw_component *component)
{
    column *values = column_of(client, component, true);
    uint32_t row = values ? column_row_of(values, map_get(&client->shown.actor_numbers, entity))
                          : COLUMN_NO_ROW;
    if (row == COLUMN_NO_ROW)
        return NULL;
    const void *predicted =
        client->ahead.puppets.count ? draw_predicted(client, values, entity) : NULL;
    return predicted ? predicted : stage_refresh(&client->shown, values, row);
}

bool tw_client_column(tw_client *client, const tw_component *component, tw_column *found)
{
    *found = (tw_column){ 0 };
    if (!component || !client_has_joined(client)) {
        found->entities = client->shown.ids.items;
        found->count = client->shown.ids.count;
        return true;
    }
    column *values = column_of(client, component, true);
    if (!values)
        return false;
    for (uint32_t row = 0; row < values->rows.count; row++)
        stage_refresh(&client->shown, values, row);
    for (uint32_t i = 0; i < client->ahead.puppets.count; i++)
        draw_predicted(client, values, client->ahead.puppets.items[i].entity);
    *found = (tw_column){ .entities = values->entities.items,
                          .values = values->values.items,
                          .count = values->rows.count };
    return true;
}

bool tw_client_read_newest(tw_client *client, tw_entity entity, const tw_component *component,
                           void *value)
{
    const column *values = column_of(client, component, false);
    const version *newest = mirror_find(&client->held, entity);
    const uint64_t *block =
        values ? version_block(&client->held.components, newest, values->number) : NULL;
    if (!block || !component->size)
        return block != NULL;
    layout_store(&values->layouts[newest->audience], block, client->held.tick - newest->tick,
                 memset(value, 0, component->size));
    return true;
}

tw_entity tw_client_parent(const tw_client *client, tw_entity entity)
{
    const actor *who = stage_find(&client->shown, entity);
    return who ? who->shown->parent : 0;
}

bool tw_client_owns(const tw_client *client, tw_entity entity)
{
    const actor *who = stage_find(&client->shown, entity);
    return who && who->shown->audience == AUDIENCE_OWNER;
}

const tw_component *tw_client_component_at(const tw_client *client, uint32_t index)
{
    const catalog *components = &client->held.components;
    return client_has_joined(client) && index < components->components.count
               ? components->components.items[index].description
               : NULL;
}

const tw_component *tw_client_component_named(const tw_client *client, const char *name)
{
    return tw_client_component_at(client, catalog_find(&client->held.components, name));
}

const tw_component *tw_client_event_named(const tw_client *client, const char *name)
{
    const event_kinds *kinds = &client->held.components.events[FROM_CLIENT];
    uint32_t number = catalog_find_event(kinds, name);
    return client_has_joined(client) && number < kinds->count ? kinds->items[number].description
                                                              : NULL;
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
    if (client->changes_taken == client->shown.changes.count)
        return NULL;
    return &client->shown.changes.items[client->changes_taken++];
}

/* Smooth play. */

/* The stage follows at the next poll, so that nothing changes under the program's feet. */
void tw_client_set_mode(tw_client *client, uint32_t mode)
{
    client->mode = mode;
}

const tw_step *tw_client_next_step(tw_client *client)
{
    bool replay;
    const puppet *stepped = client->mode & TW_PREDICT
                                ? predictor_step(&client->ahead, client->controls.tick, &replay)
                                : NULL;
    client->status.predicted = client->ahead.predicted;
    if (!stepped)
        return NULL;
    client->step = (tw_step){
        .entity = stepped->entity,
        .tick = stepped->newest,
        .input = hands_recall(&client->controls, &client->held.components, stepped->newest),
        .dt = (float)(1.0 / client->game.tick_rate),
        .replay = replay,
    };
    return &client->step;
}

void *tw_client_predicted_component(tw_client *client, tw_entity entity,
                                    const tw_component *component)
{
    const column *values = column_of(client, component, false);
    return values ? predictor_value(&client->ahead, entity, values) : NULL;
}
