#include "mine.h"

#include <string.h>

static bool is_the_map(const tw_payload *payload)
{
    const uint8_t *bytes = payload->bytes;
    bool matches = strcmp(payload->name, "map") == 0 && payload->size == MAP_BYTES;
    for (uint32_t i = 0; matches && i < MAP_BYTES; i++)
        matches = bytes[i] == i % 251;
    return matches;
}

static void take_change(miner *self, tw_client *client, const tw_change *change)
{
    if (change->kind == TW_PAYLOAD)
        self->has_map = is_the_map(change->data);
    if (change->kind == TW_REFUSED && change->request == self->empty_order)
        self->is_refused = strcmp(change->data, "order something") == 0;
    if (tw_change_answer(change, Note) && change->request == self->order)
        self->answer = *tw_change_answer(change, Note);
    if (change->kind == TW_CONFIRMED)
        self->has_lamp = true;
    if (change->kind == TW_EVENT && change->component == &Bell_component)
        self->ores_at_the_bell =
            tw_client_get(client, tw_client_get_status(client)->player, Bag)->count;
}

void miner_play(miner *self, tw_client *client)
{
    const tw_client_status *status = tw_client_get_status(client);
    for (const tw_step *step; (step = tw_client_next_step(client));)
        if (step->entity == status->player)
            walk(tw_client_predicted(client, step->entity, Place), step->input, step->dt);
    for (const tw_change *change; (change = tw_client_next_change(client));)
        take_change(self, client, change);
    tw_client_send_input(client, &Stick_component, &(Stick){ 1 });

    Place at;
    if (!self->order && tw_client_read_newest(client, status->player, &Place_component, &at) &&
        at.x == WALL) {
        self->empty_order = tw_client_request(client, Order, .count = 0);
        self->order = tw_client_request(client, Order, .count = 2, .ores = { 40, 2 });
        tw_client_spawn(client, LAMP_KEY, TW_WITH(Place, .x = WALL));
    }
    if (!self->finished && self->answer.number && self->has_map && self->has_lamp &&
        self->ores_at_the_bell && status->verified)
        self->finished = tw_client_send(client, Note, .text = "done");
}

const char *miner_complain(const miner *self, tw_client *client)
{
    const tw_client_status *status = tw_client_get_status(client);
    if (status->cause != TW_CAUSE_KICKED ||
        strcmp(tw_client_error(client), "the shift is over") != 0)
        return *tw_client_error(client) ? tw_client_error(client) : "the shift never ended";
    if (status->mismatches || status->misfits || status->transfers)
        return "the status is wrong";
    if (!self->is_refused || strcmp(self->answer.text, "dug") != 0 || self->answer.number != 42)
        return "a request ended wrongly";
    if (self->ores_at_the_bell != 2 || tw_client_get(client, status->player, Bag)->ores[1] != 2)
        return "the bag is wrong";
    if (strcmp(tw_client_get(client, status->player, tw_profile)->name, "ada") != 0)
        return "the profile is wrong";

    tw_column carts;
    tw_client_column(client, &Spin_component, &carts);
    Place at;
    Spin spin;
    if (carts.count != 1 ||
        !tw_client_read_newest(client, carts.entities[0], &Place_component, &at) ||
        !tw_client_read_newest(client, carts.entities[0], &Spin_component, &spin))
        return "the cart is missing";
    float cosine = spin.turn.w * spin.turn.w - spin.turn.z * spin.turn.z;
    if (fabsf(hypotf(at.x, at.y) - 10) > 0.03F || fabsf(at.x - 10 * cosine) > 0.1F)
        return "the cart has left its track";
    return NULL;
}
