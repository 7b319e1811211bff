#include "client_lib/core/join.h"

#include "protocol/schema/description.h"

/* One struct may be the game's input, a synced component and an event, all at once. */
enum { ROLE_INPUT, ROLE_SYNCED, ROLE_EVENT, ROLE_COUNT = ROLE_EVENT + SENDER_COUNT };

/* The server's description with this role and number, or NULL past the last. */
static const tw_component *description_at(const catalog *components, unsigned role, uint32_t number)
{
    if (role == ROLE_INPUT)
        return number == 0 ? components->input : NULL;
    if (role == ROLE_SYNCED)
        return number < components->components.count
                   ? components->components.items[number].description
                   : NULL;
    const event_kinds *kinds = &components->events[role - ROLE_EVENT];
    return number < kinds->count ? kinds->items[number].description : NULL;
}

/* Either end may be the newer one, and so have the other's name in `was`. */
static uint32_t match_of(const tw_component *sent, const tw_component *own)
{
    uint32_t match = description_match(own->name, sent->name, sent->was);
    return match ? match : description_match(sent->name, own->name, own->was);
}

/* The struct in the options that matches best, and the first of those, or NULL. */
static const tw_component *find_own(const tw_client *self, const tw_component *sent)
{
    const tw_component *best = NULL;
    for (uint32_t i = 0; i < self->structs.count; i++)
        if (match_of(sent, self->structs.items[i]) > (best ? match_of(sent, best) : MATCH_NONE))
            best = self->structs.items[i];
    return best;
}

/* The server's description that `own` stands for in this role, or NULL. Also gives its number. */
static const tw_component *find_description(const tw_client *self, unsigned role,
                                            const tw_component *own, uint32_t *number)
{
    const tw_component *best = NULL, *sent;
    for (uint32_t i = 0; (sent = description_at(&self->mirror.components, role, i)); i++) {
        if (match_of(sent, own) > (best ? match_of(best, own) : MATCH_NONE) &&
            find_own(self, sent) == own) {
            best = sent;
            *number = i;
        }
    }
    return best;
}

static bool is_compatible(const tw_client *self, const tw_component *own)
{
    bool compatible = true;
    for (uint32_t role = 0, number; compatible && role < ROLE_COUNT; role++) {
        const tw_component *sent = find_description(self, role, own, &number);
        layout trial = { 0 };
        compatible = !sent || layout_build(&trial, sent, own, AUDIENCE_OWNER, &(error){ 0 });
        layout_free(&trial);
    }
    return compatible;
}

static bool bind_role(tw_client *self, unsigned role, uint32_t number, const tw_component *sent,
                      const tw_component *own, error *problem)
{
    if (role == ROLE_INPUT) {
        self->inputs.bound = own;
        return layout_build(&self->inputs.bound_layout, sent, own, AUDIENCE_OWNER, problem);
    }
    if (role == ROLE_SYNCED)
        return column_set_add(&self->render.columns, &self->mirror.components, number,
                              COLUMN_CLIENT, own, problem);
    event_kind *bound = &self->events.bound[role - ROLE_EVENT].items[number];
    bound->description = own;
    return layout_build_exact(&bound->fields, sent, own, problem);
}

/* Matches one of the structs in the options to the server's descriptions. */
static bool bind_struct(tw_client *self, const tw_component *own, error *problem)
{
    if (self->lenient && !is_compatible(self, own))
        return true;
    bool found = false;
    for (uint32_t role = 0, number = 0; role < ROLE_COUNT; role++) {
        const tw_component *sent = find_description(self, role, own, &number);
        if (sent && !bind_role(self, role, number, sent, own, problem))
            return false;
        found |= sent != NULL;
    }
    return found || self->lenient ||
           error_fail(problem, "the server has no synced component, input or event %s", own->name);
}

static bool apply_queued_updates(render_state *render)
{
    return !render->first_update || render_state_advance(render, (double)render->last_update->tick);
}

/* The mirror is empty by now, so every entity leaves the view. */
static bool unload_schema(tw_client *self)
{
    if (!render_state_remove_stale(&self->render, &self->mirror) ||
        !apply_queued_updates(&self->render))
        return false;
    glides_clear(&self->glides);
    predictor_free(&self->predictor);
    input_buffer_free(&self->inputs);
    column_set_free(&self->render.columns);
    catalog_free(&self->mirror.components);
    self->mirror.components = (catalog){ 0 };
    self->mirror.component_bits.count = 0;
    self->status.input = self->status.position = NULL;
    self->status.tick_rate = 0;
    return true;
}

static bool load_schema(tw_client *self, const control_message *parsed, error *problem)
{
    catalog *components = &self->mirror.components;
    column_set *columns = &self->render.columns;
    if (!unload_schema(self))
        return error_fail(problem, "out of memory");
    if (!welcome_read_schema(parsed, &self->game, components, &self->descriptions, problem))
        return false;
    for (uint32_t i = 0; i < components->components.count; i++)
        if (!column_set_add(columns, components, i, COLUMN_SERVER,
                            components->components.items[i].description, problem))
            return false;
    if (!array_extend(&self->mirror.component_bits, components->components.count) ||
        !event_channel_set_catalog(&self->events, components))
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < self->structs.count; i++)
        if (!bind_struct(self, self->structs.items[i], problem))
            return error_with_cause(problem, TW_CAUSE_INCOMPATIBLE);
    if (!input_buffer_init(&self->inputs, components, self->game.tick_rate) ||
        !predictor_init(&self->predictor, columns,
                        self->structs.count ? COLUMN_CLIENT : COLUMN_SERVER,
                        self->inputs.history.capacity))
        return error_fail(problem, "out of memory");

    self->clock = clock_start(self->game.tick_rate, self->welcome.tick);
    self->status.schemas++;
    self->status.tick_rate = self->game.tick_rate;
    self->status.input = components->input;
    self->status.position =
        description_at(components, ROLE_SYNCED, catalog_find(components, self->game.position));
    return true;
}

/* The mirror is empty by now, but still has the tick of the world that the player has left. */
static bool leave_world(tw_client *self)
{
    render_state *render = &self->render;
    tw_change transferred = { self->welcome.player, self->welcome.tick, .kind = TW_TRANSFERRED };
    event_channel_abandon_requests(&self->events,
                                   "the player was transferred before the answer came");
    if (!event_channel_deliver(&self->events, render, true) ||
        !render_state_remove_stale(render, &self->mirror) || !apply_queued_updates(render) ||
        !array_push(&render->changes, transferred))
        return false;
    glides_clear(&self->glides);
    download_restart(&self->download);
    self->events.complete_tick = 0;
    render->time = self->inputs.render_tick = (double)self->welcome.tick;
    self->clock = clock_start(self->game.tick_rate, self->welcome.tick);
    return input_buffer_restart(&self->inputs, &self->mirror.components, self->game.tick_rate);
}

/* After a welcome the server sends the whole view again. So this resets the received state, but
 * keeps the entities being drawn, and the program sees only what changed in the meantime. */
bool client_receive_welcome(tw_client *self, const control_message *parsed, error *problem)
{
    welcome previous = self->welcome;
    if (!welcome_read(parsed, &self->welcome, problem))
        return false;
    bool is_transfer = client_has_joined(self) && self->welcome.transfers != previous.transfers;
    bool is_new_epoch = is_transfer || self->welcome.epoch != previous.epoch;
    if (!is_transfer && self->welcome.tick < self->mirror.tick)
        return error_fail(problem, "the server has gone back in time");
    if (!apply_queued_updates(&self->render) || !stand_ins_withdraw_all(&self->stand_ins))
        return error_fail(problem, "out of memory");

    render_state_limit_extrapolation(
        &self->render, (double)self->mirror.tick + CLOCK_MAX_EXTRAPOLATION * self->game.tick_rate);
    verifier_clear(&self->verifier, &self->mirror);
    predictor_clear(&self->predictor);
    fragments_free(&self->fragments);
    partial_records_free(&self->large_records);
    mirror_clear(&self->mirror);
    if (is_transfer && !leave_world(self))
        return error_fail(problem, "out of memory");
    self->mirror.tick = self->welcome.tick;
    self->mirror.adaptive = features_have(self->welcome.features, FEATURE_ADAPTIVE_CODING);
    if ((!client_has_joined(self) || self->welcome.schema_id != previous.schema_id) &&
        !load_schema(self, parsed, problem))
        return false;
    if (is_new_epoch)
        self->late_inputs = 0;
    event_channel_reconnect(&self->events, is_new_epoch);
    self->download.announced = false;
    clock_reset_estimates(&self->clock, self->welcome.snapshot_interval);
    self->sync = (sync_state){ .has_stale_entities = self->render.ids.count > 0 };

    self->state = TW_CONNECTED;
    self->problem.text[0] = self->waiting.text[0] = '\0';
    self->status.player = self->welcome.player;
    self->status.welcomes++;
    self->status.transfers = self->welcome.transfers;
    return true;
}
