#include "tests/simulation/event_ledger.h"

#include "tests/simulation/draw.h"

#include <string.h>

#define REFUSAL "sold out"

/* A client waits 2 seconds by its snapshots, which may be behind the event. */
#define MIN_STATE_WAIT_SECONDS 1.5

static bool may_be_dropped(const event_ledger *self, bool of_first_schema)
{
    return self->schema_changed && of_first_schema;
}

const char *event_ledger_send_up(event_ledger *self)
{
    client_item item = { .contents = parcel_draw(&self->rng, self->up.count),
                         .of_first_schema = tw_client_get_status(self->client)->schemas == 1 };
    bool as_request = !one_in(&self->rng, 4);
    uint32_t number = parcel_send(self->client, item.contents, self->outdated, as_request);
    item.request = as_request ? number : 0;
    must(array_push(&self->up, item));
    return number ? NULL : tw_client_error(self->client);
}

const char *event_ledger_check_event(event_ledger *self, const tw_event *received)
{
    parcel contents = *(const parcel *)received->data;
    if (contents.serial < self->next_up || contents.serial >= self->up.count)
        return "the game got an event twice, or out of order";
    for (; self->next_up < contents.serial; self->next_up++)
        if (!may_be_dropped(self, self->up.items[self->next_up].of_first_schema))
            return "the game missed an event";
    client_item *item = &self->up.items[self->next_up++];
    if (!parcel_equals(contents, parcel_fit(item->contents, self->outdated)))
        return "the game got an event with wrong values";
    if (!received->request != !item->request)
        return "the game took a request for an event, or the reverse";
    item->ignored = self->ignores_requests && one_in(&self->rng, 4);
    item->open_id = item->ignored ? 0 : received->request;
    return NULL;
}

static server_item draw_item(event_ledger *self, tw_world *world, uint32_t kind, bool has_data)
{
    server_item item = { .kind = kind,
                         .contents = parcel_draw(&self->rng, self->down.count),
                         .tick = tw_world_tick(world),
                         .of_first_schema = !self->schema_changed };
    if (has_data && one_in(&self->rng, 3)) {
        item.stock = tw_entity_spawn(world, NULL);
        must(tw_component_set(world, item.stock, parcel_description(STOCK, false), &item.contents));
    }
    if (has_data)
        item.component = parcel_description(item.stock ? RECEIPT : LETTER, false);
    return item;
}

const char *event_ledger_send_down(event_ledger *self, tw_world *world, tw_entity player)
{
    server_item item = draw_item(self, world, TW_EVENT, true);
    must(array_push(&self->down, item));
    return tw_event_send(world, player, item.component, &item.contents)
               ? NULL
               : "the game could not send an event";
}

const char *event_ledger_answer(event_ledger *self, tw_world *world)
{
    for (uint32_t i = 0; i < self->next_up; i++) {
        client_item *asked = &self->up.items[i];
        if (!asked->open_id || !one_in(&self->rng, 4))
            continue;
        bool refuses = one_in(&self->rng, 4);
        server_item item = draw_item(self, world, refuses ? TW_REFUSED : TW_ANSWERED,
                                     !refuses && !one_in(&self->rng, 4));
        item.request = asked->request;
        bool awaited = refuses ? tw_request_refuse(world, asked->open_id, REFUSAL)
                               : tw_request_answer(world, asked->open_id, item.component,
                                                   item.component ? &item.contents : NULL);
        if (awaited == may_be_dropped(self, asked->of_first_schema))
            return awaited ? "the game answered a dropped request" : "the game could not answer";
        if (tw_request_refuse(world, asked->open_id, REFUSAL))
            return "the game could end a request twice";
        asked->open_id = 0;
        must(!awaited || array_push(&self->down, item));
    }
    return NULL;
}

static const char *end_request(event_ledger *self, const tw_change *change)
{
    for (uint32_t i = 0; i < self->up.count; i++) {
        client_item *asked = &self->up.items[i];
        if (asked->request != change->request)
            continue;
        if (asked->ended)
            return "a request ended twice";
        asked->ended = true;
        if (change->kind != TW_UNANSWERED) {
            self->counts->answers++;
            return NULL;
        }
        self->counts->unanswered++;
        return asked->ignored || may_be_dropped(self, asked->of_first_schema)
                   ? NULL
                   : "a request failed with no cause";
    }
    return "a request ended that was never made";
}

static bool is_change_of(const event_ledger *self, const server_item *item, const tw_change *change)
{
    if (change->kind != item->kind || change->request != item->request)
        return false;
    if (!item->component)
        return !change->component && (item->kind != TW_REFUSED || !strcmp(change->data, REFUSAL));
    return change->component ==
               parcel_description(item->stock ? RECEIPT : LETTER, self->outdated) &&
           parcel_read(change->data, self->outdated).serial == item->contents.serial;
}

static const char *check_contents(event_ledger *self, const server_item *item,
                                  const tw_change *change, uint64_t tick)
{
    const tw_client_status *status = tw_client_get_status(self->client);
    parcel expected = parcel_fit(item->contents, self->outdated);
    if (!parcel_equals(parcel_read(change->data, self->outdated), expected))
        return "an event has wrong values";
    if (!parcel_equals(item->contents, expected) && !status->misfits)
        return "a value did not fit, and no misfit says so";
    if (!self->outdated && status->misfits)
        return status->misfit;
    self->counts->converted_events += self->outdated;
    /* A new schema empties the mirror. */
    if (!item->stock || may_be_dropped(self, item->of_first_schema))
        return NULL;

    const void *shown = tw_client_get_component(self->client, item->stock,
                                                parcel_description(STOCK, self->outdated));
    if (!shown)
        return (double)(tick - item->tick) >= MIN_STATE_WAIT_SECONDS * status->tick_rate
                   ? NULL
                   : "an event came before its state";
    self->counts->events_after_state++;
    return parcel_equals(parcel_read(shown, self->outdated), expected)
               ? NULL
               : "a component has wrong values";
}

const char *event_ledger_check_change(event_ledger *self, const tw_change *change, uint64_t tick)
{
    const char *fault = change->kind == TW_EVENT ? NULL : end_request(self, change);
    if (fault || change->kind == TW_UNANSWERED)
        return fault;
    while (self->next_down < self->down.count) {
        const server_item *item = &self->down.items[self->next_down++];
        if (is_change_of(self, item, change))
            return item->component ? check_contents(self, item, change, tick) : NULL;
        if (!may_be_dropped(self, item->of_first_schema))
            break;
    }
    return "an event or an answer is not the next that the game sent";
}

const char *event_ledger_outstanding(const event_ledger *self)
{
    for (uint32_t i = 0; i < self->up.count; i++) {
        const client_item *item = &self->up.items[i];
        if (item->request && !item->ended)
            return "a request never ended";
        if (i >= self->next_up && !may_be_dropped(self, item->of_first_schema))
            return "an event never reached the game";
    }
    for (uint32_t i = self->next_down; i < self->down.count; i++)
        if (!may_be_dropped(self, self->down.items[i].of_first_schema))
            return "an event never reached the client";
    return NULL;
}
