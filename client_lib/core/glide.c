#include "client_lib/core/glide.h"

#include "client_lib/core/render_values.h"

/* A glide takes twice the time that lies between the timelines. Its steepest part then takes three
 * quarters of a steady speed, so an entity that keeps moving is never drawn going back. */
#define DURATION_PER_GAP 2
#define MIN_DURATION 0.2 /* seconds */
#define MAX_DURATION 2.0

/* Where a value came from. */
typedef struct source {
    bool exists, predicted;
    uint8_t teleports, audience;
} source;

typedef enum glide_value {
    DRAWN, /* last */
    FROM,  /* what was drawn when the glide began */
    TO,    /* the new timeline's value at that time */
    GLIDE_VALUES
} glide_value;

typedef struct glide {
    source drawn, from;
    bool has_to; /* a prediction is known only after the program's steps, so TO is noted late */
    double remaining, duration; /* in seconds; `remaining` is zero unless it is under way */
} glide;

/* One predicted component of a tracked entity. */
typedef struct glide_ref {
    const glide_set *set;
    const tracked_entity *owner;
    const predicted_component *component;
    glide *state;
} glide_ref;

static glide_ref glide_at(const glide_set *self, const tracked_entity *owner, uint32_t index)
{
    return (glide_ref){ self, owner, &self->predictions->components.items[index],
                        &owner->glides[index] };
}

static char *value_of(glide_ref self, glide_value which)
{
    return self.owner->states + (size_t)which * self.set->predictions->state_size +
           self.component->offset;
}

static void copy_value(glide_ref self, void *to, const void *from)
{
    memcpy(to, from, self.component->values->description->size);
}

static uint32_t row_of(glide_ref self)
{
    return column_row_of(self.component->values,
                         map_get(&self.set->render->slots, self.owner->entity));
}

static const tracked_entity *find_entity(const glide_set *self, tw_entity entity)
{
    for (uint32_t i = 0; i < self->entities.count; i++)
        if (self->entities.items[i].entity == entity)
            return &self->entities.items[i];
    return NULL;
}

/* Drawing. */

static const render_entity *rendered(const glide_set *self, const column *values, uint32_t row)
{
    return &self->render->entities.items[values->rows.items[row].slot];
}

/* Writes the row from the timeline that it is on. */
static source draw_timeline(const glide_set *self, column *values, uint32_t row)
{
    const predicted_entity *ahead = predictor_find(self->predictions, values->entities.items[row]);
    if (predictor_draw(self->predictions, ahead, values, self->predicted_time,
                       column_value(values, row))) {
        values->rows.items[row].valid_until = COLUMN_STALE;
        return (source){ true, true, ahead->teleports, AUDIENCE_OWNER };
    }
    render_value(self->render, values, row);
    const version *state = rendered(self, values, row)->state;
    return (source){ true, false, state->teleports, state->audience };
}

/* Whether the prediction showed a teleport that the render state has yet to reach. */
static bool awaits_teleport(glide_ref self, source now, uint32_t row)
{
    return !now.predicted && (int8_t)(self.state->from.teleports - now.teleports) > 0 &&
           rendered(self.set, self.component->values, row)->first_update;
}

/* Adds the offset to the row, which `now` has just written. Returns the source of the result. */
static source add_offset(glide_ref self, source now, uint32_t row)
{
    const glide *state = self.state;
    column *values = self.component->values;
    void *value = column_value(values, row);
    if (state->remaining == 0)
        return now;
    values->rows.items[row].valid_until = COLUMN_STALE;
    if (awaits_teleport(self, now, row)) {
        copy_value(self, value, value_of(self, FROM));
        now.teleports = state->from.teleports;
        return now;
    }
    if (now.teleports != state->from.teleports)
        return now;

    /* A field that only one of the two has does not glide. */
    const layout *fields =
        &values->layouts[now.audience == state->from.audience ? now.audience : AUDIENCE_EVERYONE];
    double x = state->remaining / state->duration, weight = x * x * (3 - 2 * x);
    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        const leaf *each = &fields->leaves.items[i];
        blend_delta offset = blend_delta_between(each, state->has_to ? value_of(self, TO) : value,
                                                 value_of(self, FROM));
        blend_along(each, value, &offset, weight);
    }
    return now;
}

void *glides_draw(const glide_set *self, column *values, uint32_t row)
{
    source now = draw_timeline(self, values, row);
    const tracked_entity *owner = find_entity(self, values->entities.items[row]);
    for (uint32_t i = 0; owner && i < self->predictions->components.count; i++)
        if (self->predictions->components.items[i].values == values)
            add_offset(glide_at(self, owner, i), now, row);
    return column_value(values, row);
}

/* Tracking. */

static void note_drawn(glide_ref self)
{
    glide *state = self.state;
    column *values = self.component->values;
    uint32_t row = row_of(self);
    if (row == COLUMN_NO_ROW) {
        *state = (glide){ 0 };
        return;
    }
    source now = draw_timeline(self.set, values, row);
    if (state->remaining > 0 && !state->has_to && now.teleports == state->from.teleports) {
        copy_value(self, value_of(self, TO), column_value(values, row));
        state->has_to = true;
    }
    state->drawn = add_offset(self, now, row);
    copy_value(self, value_of(self, DRAWN), column_value(values, row));
}

static void note_all_drawn(const glide_set *self, const tracked_entity *owner)
{
    for (uint32_t i = 0; i < self->predictions->components.count; i++)
        note_drawn(glide_at(self, owner, i));
}

void glides_begin_poll(glide_set *self)
{
    for (uint32_t i = 0; i < self->entities.count; i++)
        note_all_drawn(self, &self->entities.items[i]);
}

bool glides_track(glide_set *self, tw_entity entity)
{
    if (!predictor_find(self->predictions, entity) || find_entity(self, entity))
        return true;
    const predictor *predictions = self->predictions;
    tracked_entity added = { entity, calloc(predictions->components.count, sizeof(glide)),
                             calloc(GLIDE_VALUES, predictions->state_size) };
    if (!added.glides || !added.states || !array_push(&self->entities, added)) {
        free(added.glides);
        free(added.states);
        return false;
    }
    note_all_drawn(self, &added);
    return true;
}

void glides_hand_over(glide_set *self, tw_entity from, tw_entity to)
{
    for (uint32_t i = 0; i < self->entities.count; i++)
        if (self->entities.items[i].entity == from && !find_entity(self, to))
            self->entities.items[i].entity = to;
}

/* Returns whether it is under way. */
static bool advance_glide(glide_ref self, double elapsed, double duration)
{
    glide *state = self.state;
    uint32_t row = row_of(self);
    if (row == COLUMN_NO_ROW || !state->drawn.exists)
        return false;
    source now = draw_timeline(self.set, self.component->values, row);
    if (now.predicted != state->drawn.predicted) {
        *state = (glide){ state->drawn, state->drawn, false, duration, duration };
        copy_value(self, value_of(self, FROM), value_of(self, DRAWN));
    } else if (!awaits_teleport(self, now, row)) {
        state->remaining = fmax(state->remaining - elapsed, 0);
    }
    return state->remaining > 0;
}

static void remove_entity(glide_set *self, tracked_entity *removed)
{
    free(removed->glides);
    free(removed->states);
    *removed = self->entities.items[--self->entities.count];
}

void glides_advance(glide_set *self, double elapsed, double tick_rate)
{
    double gap = (self->predicted_time - self->render->time) / tick_rate;
    double duration = fmin(fmax(DURATION_PER_GAP * gap, MIN_DURATION), MAX_DURATION);
    for (uint32_t i = self->entities.count; i-- > 0;) {
        tracked_entity *each = &self->entities.items[i];
        bool needed = predictor_find(self->predictions, each->entity);
        for (uint32_t n = 0; n < self->predictions->components.count; n++)
            needed |= advance_glide(glide_at(self, each, n), elapsed, duration);
        if (!needed)
            remove_entity(self, each);
    }
}

void glides_clear(glide_set *self)
{
    for (uint32_t i = self->entities.count; i-- > 0;)
        remove_entity(self, &self->entities.items[i]);
    array_free(&self->entities);
}
