#include "mine.h"

#include <string.h>

void miner_play(miner *self, tw_client *client)
{
    for (const tw_step *step; (step = tw_client_next_step(client)); self->steps++)
        if (step->entity == tw_client_get_status(client)->player)
            walk(tw_client_predicted(client, step->entity, Place), step->input, step->dt);
    for (const tw_change *change; (change = tw_client_next_change(client));) {
        if (tw_change_as(change, Note))
            self->answer = *tw_change_as(change, Note);
        if (tw_change_removed(change, Place))
            self->ore = *tw_change_removed(change, Place);
    }
    tw_client_send_input(client, &Stick_component, &(Stick){ 1 });

    const tw_client_status *status = tw_client_get_status(client);
    Place at;
    if (!self->asked && tw_client_read_newest(client, status->player, &Place_component, &at) &&
        at.x == WALL)
        self->asked = tw_client_send(client, Note, .text = "dig");
    if (!self->finished && self->answer.number && self->ore.x != 0 && status->verified)
        self->finished = tw_client_send(client, Note, .text = "done");
}

static bool is_as_given(const Kit *kit, tw_entity player)
{
    return kit->low == INT64_MIN && kit->high == UINT64_MAX && kit->exact == 0.1 &&
           fabsf(kit->angle - 2) < 0.002F && fabsf(fabsf(kit->turn.x) - 0.6F) < 0.002F &&
           kit->holder == player && strcmp(kit->label, "Grüße") == 0 && !kit->slots[0].worn &&
           kit->slots[2].kind == 700 && kit->slots[2].worn && kit->pin == 1234;
}

const char *miner_complain(const miner *self, tw_client *client)
{
    const tw_client_status *status = tw_client_get_status(client);
    if (status->cause != TW_CAUSE_KICKED ||
        strcmp(tw_client_error(client), "the shift is over") != 0)
        return tw_client_error(client);
    if (strcmp(status->game, "mine") != 0 || status->tick_rate != 40 || status->mismatches)
        return "the status is wrong";
    if (!self->steps)
        return "nothing was predicted";
    if (strcmp(self->answer.text, "dug") != 0 || self->answer.number != 4211)
        return "the answer is wrong";
    if (fabsf(self->ore.x - 4) > 0.011F || fabsf(self->ore.y - 1) > 0.011F)
        return "the ore went from the wrong place";

    tw_column kits, ores;
    tw_client_column(client, &Kit_component, &kits);
    if (kits.count != 1 || !is_as_given(kits.values, status->player) ||
        tw_client_parent(client, kits.entities[0]) != status->player)
        return "the kit is wrong";

    const tw_component *place = tw_client_component_named(client, "Place");
    tw_value y;
    tw_client_column(client, &Ore_component, &ores);
    if (ores.count != 1 ||
        !tw_field_get(place, tw_client_get_component(client, ores.entities[0], place), "y", &y) ||
        fabs(y.as.number - 900) > 0.011)
        return "the wrong ores are in view";
    return NULL;
}
