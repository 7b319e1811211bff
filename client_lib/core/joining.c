/* Takes a welcome: the first, or a later one after resuming or after the game was reloaded. */
#include "client_lib/core/state.h"

static bool suits(const tw_component *sent, const tw_component *wanted)
{
    layout trial = { 0 };
    error ignored;
    bool suitable = !sent || layout_build(&trial, sent, wanted, AUDIENCE_OWNER, &ignored);
    layout_free(&trial);
    return suitable;
}

static bool can_bind(const tw_client *self, const tw_component *wanted)
{
    const catalog *components = &self->held.components;
    uint32_t number = catalog_find(components, wanted->name);
    const tw_component *namesakes[2 + SENDER_COUNT] = {
        number < components->components.count ? components->components.items[number].description
                                              : NULL,
        components->input && strcmp(wanted->name, components->input->name) == 0 ? components->input
                                                                                : NULL,
    };
    for (sender from = 0; from < SENDER_COUNT; from++) {
        number = catalog_find_event(&components->events[from], wanted->name);
        if (number < components->events[from].count)
            namesakes[2 + from] = components->events[from].items[number].description;
    }
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(namesakes); i++) {
        if (!suits(namesakes[i], wanted))
            return false;
        any |= namesakes[i] != NULL;
    }
    return any;
}

/* One struct may be the game's input, a synced component and an event all at once. */
static bool bind_component(tw_client *self, const tw_component *wanted, error *problem)
{
    const catalog *components = &self->held.components;
    bool is_input = components->input && strcmp(wanted->name, components->input->name) == 0;
    bool is_synced = catalog_find(components, wanted->name) < components->components.count;
    bool is_event = false;
    if ((is_input && !hands_bind(&self->controls, components, wanted, problem)) ||
        (is_synced && !stage_bind(&self->shown, wanted, problem)) ||
        !exchange_bind(&self->events, components, wanted, &is_event, problem))
        return false;
    return is_input || is_synced || is_event ||
           error_fail(problem, "the server has no synced component, input or event %s",
                      wanted->name);
}

bool client_dismiss_orphans(tw_client *self)
{
    stage *shown = &self->shown;
    self->current.has_orphans = false;
    for (uint32_t i = shown->ids.count; i-- > 0;) {
        cue exit = { .entity = shown->ids.items[i], .tick = self->held.tick, .exit = TW_LEFT_VIEW };
        if (!mirror_find(&self->held, exit.entity) && !stage_cue(shown, exit))
            return false;
    }
    return true;
}

static bool forget_schema(tw_client *self)
{
    if (!client_dismiss_orphans(self) || !stage_play_all(&self->shown))
        return false;
    predictor_free(&self->ahead);
    hands_free(&self->controls);
    exchange_unbind(&self->events);
    stage_free_columns(&self->shown);
    catalog_free(&self->held.components);
    self->held.components = (catalog){ 0 };
    self->held.component_bits.count = 0;
    self->status.input = self->status.position = NULL;
    self->status.tick_rate = 0;
    return true;
}

static bool learn_schema(tw_client *self, const control_message *parsed, error *problem)
{
    catalog *components = &self->held.components;
    if (!forget_schema(self))
        return error_fail(problem, "out of memory");
    if (!welcome_read_schema(parsed, &self->game, components, &self->descriptions, problem) ||
        !stage_describe_columns(&self->shown, problem))
        return false;
    if (!array_extend(&self->held.component_bits, components->components.count) ||
        !exchange_prepare(&self->events, components))
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < self->wanted.count; i++)
        if ((!self->lenient || can_bind(self, self->wanted.items[i])) &&
            !bind_component(self, self->wanted.items[i], problem))
            return error_blame(problem, TW_CAUSE_INCOMPATIBLE);
    if (!hands_prepare(&self->controls, components, self->game.tick_rate) ||
        !predictor_init(&self->ahead, &self->shown, self->controls.recent.capacity,
                        !self->wanted.count))
        return error_fail(problem, "out of memory");

    self->time = clock_start(self->game.tick_rate, self->answer.tick);
    self->status.schemas++;
    self->status.tick_rate = self->game.tick_rate;
    self->status.input = components->input;
    self->status.position = tw_client_component_named(self, self->game.position);
    return true;
}

/* The server starts every view from nothing. What is on the stage stays, so that the program sees
 * only what changed meanwhile. */
bool client_take_welcome(tw_client *self, const control_message *parsed, error *problem)
{
    welcome before = self->answer;
    bool first = !client_has_joined(self);
    if (!welcome_read(parsed, &self->answer, problem))
        return false;
    if (self->answer.tick < self->held.tick)
        return error_fail(problem, "the server has gone back in time");
    if (!stage_play_all(&self->shown))
        return error_fail(problem, "out of memory");

    stage_doubt(&self->shown,
                (double)self->held.tick + CLOCK_MAX_EXTRAPOLATION * self->game.tick_rate);
    verifier_forget(&self->checks, &self->held);
    predictor_clear(&self->ahead);
    pieces_free(&self->partial);
    mirror_clear(&self->held);
    self->held.tick = self->answer.tick;
    if ((first || self->answer.schema_id != before.schema_id) &&
        !learn_schema(self, parsed, problem))
        return false;
    if (self->answer.epoch != before.epoch) {
        exchange_start_over(&self->events);
        self->late_inputs = 0;
    }
    event_queue_rewind(&self->events.outgoing);
    self->events.acknowledged = 0;
    clock_doubt(&self->time);
    self->current = (spell){ .has_orphans = self->shown.ids.count > 0 };

    self->state = TW_CONNECTED;
    self->problem.text[0] = '\0';
    self->status.player = self->answer.player;
    self->status.welcomes++;
    return true;
}
