#include "client_lib/core/predictor.h"

#include <math.h>

#define SMOOTHING_SECONDS 0.1

static const layout *shape_of(const limb *self)
{
    return &self->values->layouts[AUDIENCE_OWNER];
}

bool predictor_init(predictor *self, const stage *shown, uint32_t capacity, bool by_name)
{
    enum { ALIGNMENT = alignof(max_align_t) };
    self->capacity = capacity;
    for (uint32_t number = 0; number < shown->columns.count; number++) {
        const column_pair *pair = &shown->columns.items[number];
        const column *values = by_name ? &pair->described : &pair->bound;
        if (!values->held || !pair->described.held->predicted)
            continue;
        limb added = { values, self->state_size, self->leaf_count };
        if (!array_push(&self->limbs, added))
            return false;
        self->state_size += (values->held->size / ALIGNMENT + 1) * ALIGNMENT;
        self->leaf_count += shape_of(&added)->leaves.count;
    }
    return array_reserve(&self->truth, self->state_size);
}

static void drop(predictor *self, puppet *dropped)
{
    free(dropped->states);
    free(dropped->errors);
    *dropped = self->puppets.items[--self->puppets.count];
}

void predictor_clear(predictor *self)
{
    for (uint32_t i = self->puppets.count; i-- > 0;)
        drop(self, &self->puppets.items[i]);
}

void predictor_free(predictor *self)
{
    predictor_clear(self);
    array_free(&self->puppets);
    array_free(&self->limbs);
    array_free(&self->truth);
    self->state_size = self->leaf_count = 0;
}

static puppet *find(const predictor *self, tw_entity entity)
{
    for (uint32_t i = 0; i < self->puppets.count; i++)
        if (self->puppets.items[i].entity == entity)
            return &self->puppets.items[i];
    return NULL;
}

static char *state_at(const predictor *self, const puppet *of, uint64_t tick)
{
    return of->states + tick % self->capacity * self->state_size;
}

static char *state_before_replay(const predictor *self, const puppet *of)
{
    return of->states + (size_t)self->capacity * self->state_size;
}

bool predictor_hear(predictor *self, const mirror *held, tw_entity entity, const version *state)
{
    if (!self->limbs.count)
        return true;
    puppet *known = find(self, entity);
    bool predicted = state && version_is_predicted(&held->components, state);
    if (known && predicted)
        known->confirmed = held->tick;
    else if (known)
        drop(self, known);
    if (known || !predicted || self->puppets.count == PREDICTOR_MAX_PUPPETS)
        return true;

    puppet made = { .entity = entity,
                    .confirmed = held->tick,
                    .states = calloc(self->capacity + 1, self->state_size),
                    .errors = calloc(self->leaf_count + 1, sizeof(blend_delta)) };
    if (made.states && made.errors && array_push(&self->puppets, made))
        return true;
    free(made.states);
    free(made.errors);
    return false;
}

void predictor_confirm_all(predictor *self, const mirror *held)
{
    for (uint32_t i = 0; i < self->puppets.count; i++)
        self->puppets.items[i].confirmed = held->tick;
}

/* Writes the server's values over a state, and returns the limbs that it has. */
static uint64_t store_truth(const predictor *self, const mirror *held, const version *truth,
                            char *state)
{
    uint64_t limbs = 0;
    for (uint32_t i = 0; i < self->limbs.count; i++) {
        const limb *each = &self->limbs.items[i];
        const uint64_t *block = version_block(&held->components, truth, each->values->number);
        if (block)
            layout_store(shape_of(each), block, 0, state + each->offset);
        limbs |= (uint64_t)(block != NULL) << i;
    }
    return limbs;
}

static void check(predictor *self, const mirror *held, puppet *each)
{
    uint64_t tick = each->checked = each->confirmed;
    const version *truth = mirror_find(held, each->entity);
    bool was_predicted = tick >= each->oldest && tick <= each->newest;
    const char *guess = state_at(self, each, was_predicted ? tick : each->newest);
    memcpy(self->truth.items, guess, self->state_size);
    uint64_t limbs = store_truth(self, held, truth, self->truth.items);
    bool jumped = limbs != each->limbs || truth->teleports != each->teleports;
    if (was_predicted && !jumped && memcmp(self->truth.items, guess, self->state_size) == 0)
        return;

    self->corrections += was_predicted;
    if (!each->replay_until) {
        memcpy(state_before_replay(self, each), state_at(self, each, each->newest),
               self->state_size);
        each->replay_until = each->newest;
        each->smooths = true;
    }
    if (jumped) {
        each->smooths = false;
        each->error_share = 0;
    }
    each->limbs = limbs;
    each->teleports = truth->teleports;
    each->oldest = each->newest = tick;
    memcpy(state_at(self, each, tick), self->truth.items, self->state_size);
}

void predictor_check(predictor *self, const mirror *held, double elapsed)
{
    for (uint32_t i = 0; i < self->puppets.count; i++) {
        puppet *each = &self->puppets.items[i];
        each->error_share *= exp(-elapsed / SMOOTHING_SECONDS);
        if (each->confirmed > each->checked)
            check(self, held, each);
    }
}

/* What was drawn stays where it was, and glides to the new prediction from there. */
static void end_replay(const predictor *self, puppet *of)
{
    bool smooths = of->smooths && of->newest == of->replay_until;
    of->replay_until = 0;
    for (uint32_t i = 0; smooths && i < self->limbs.count; i++) {
        const limb *each = &self->limbs.items[i];
        for (uint32_t n = 0; n < shape_of(each)->leaves.count; n++) {
            blend_delta *kept = &of->errors[each->first_error + n];
            blend_delta more = blend_delta_between(&shape_of(each)->leaves.items[n],
                                                   state_at(self, of, of->newest) + each->offset,
                                                   state_before_replay(self, of) + each->offset);
            for (size_t k = 0; k < COUNT_OF(kept->parts); k++)
                kept->parts[k] = kept->parts[k] * of->error_share + more.parts[k];
        }
    }
    of->error_share = smooths ? 1 : of->error_share;
}

const puppet *predictor_step(predictor *self, uint64_t until, bool *replay)
{
    puppet *behind = NULL;
    for (uint32_t i = 0; i < self->puppets.count; i++) {
        puppet *each = &self->puppets.items[i];
        if (each->replay_until && each->newest >= each->replay_until)
            end_replay(self, each);
        if (each->checked && each->newest < (behind ? behind->newest : until))
            behind = each;
    }
    if (!behind)
        return NULL;

    memcpy(state_at(self, behind, behind->newest + 1), state_at(self, behind, behind->newest),
           self->state_size);
    if (++behind->newest - behind->oldest == self->capacity)
        behind->oldest++;
    *replay = behind->newest <= behind->replay_until;
    self->predicted += !*replay;
    return behind;
}

static const limb *limb_of(const predictor *self, const puppet *of, const column *values)
{
    for (uint32_t i = 0; of && i < self->limbs.count; i++)
        if (self->limbs.items[i].values == values && (of->limbs >> i & 1))
            return &self->limbs.items[i];
    return NULL;
}

void *predictor_value(const predictor *self, tw_entity entity, const column *values)
{
    const puppet *of = find(self, entity);
    const limb *wanted = limb_of(self, of, values);
    return wanted ? state_at(self, of, of->newest) + wanted->offset : NULL;
}

/* From the newest state backwards, so that values which do not blend are the newest. */
bool predictor_draw(const predictor *self, tw_entity entity, const column *values, double time,
                    void *value)
{
    const puppet *of = find(self, entity);
    const limb *drawn = limb_of(self, of, values);
    if (!drawn)
        return false;
    const layout *shape = shape_of(drawn);
    memcpy(value, state_at(self, of, of->newest) + drawn->offset, values->held->size);
    if (of->newest > of->oldest && time < (double)of->newest)
        blend_towards(shape, value, state_at(self, of, of->newest - 1) + drawn->offset,
                      fmin((double)of->newest - time, 1));
    for (uint32_t i = 0; of->error_share > 1e-6 && i < shape->leaves.count; i++)
        blend_along(&shape->leaves.items[i], value, &of->errors[drawn->first_error + i],
                    of->error_share);
    return true;
}
