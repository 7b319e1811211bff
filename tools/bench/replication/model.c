#include "tools/bench/replication/model.h"

#include "protocol/codec/quat.h"
#include "tools/bench/heap.h"

#include <math.h>

typedef struct located_entity {
    Position position;
    const entity_state *subject;
} located_entity;

static bool same_step(float a, float b, double precision)
{
    return round(a / precision) == round(b / precision);
}

static bool same_body(const entity_state *a, const entity_state *b)
{
    double precision = entity_state_place_precision(a);
    unsigned width = quat_component_width(ROTATION_PRECISION);
    return same_step(a->place.x, b->place.x, precision) &&
           same_step(a->place.y, b->place.y, precision) &&
           same_step(a->place.z, b->place.z, precision) &&
           same_step(a->aim.yaw, b->aim.yaw, AIM_PRECISION) &&
           same_step(a->aim.pitch, b->aim.pitch, AIM_PRECISION) &&
           quat_pack(a->rotation.value, width) == quat_pack(b->rotation.value, width);
}

static bool same_when_quantised(const entity_state *a, const entity_state *b)
{
    if (entity_state_has(a, PART_PLACE) || entity_state_has(a, PART_FINE_PLACE))
        return same_body(a, b);
    double heading_steps =
        round(a->heading.angle / HEADING_PRECISION) - round(b->heading.angle / HEADING_PRECISION);
    return same_step(a->position.x, b->position.x, POSITION_PRECISION) &&
           same_step(a->position.y, b->position.y, POSITION_PRECISION) &&
           fmod(heading_steps, round(TURN / HEADING_PRECISION)) == 0 &&
           a->health.hp == b->health.hp;
}

const frame *model_frame(const model *self, uint64_t tick)
{
    const frame *kept = &self->frames[tick % MODEL_TICKS];
    return kept->tick == tick ? kept : NULL;
}

void model_record(model *self, frame *truth)
{
    const frame *before = model_frame(self, truth->tick - 1);
    for (uint32_t i = 0; i < truth->states.count; i++) {
        entity_state *now = &truth->states.items[i];
        const entity_state *then = before ? frame_find(before, now->entity) : NULL;
        now->changed = !then || !same_when_quantised(now, then);
    }
    frame *slot = &self->frames[truth->tick % MODEL_TICKS];
    frame spare = *slot;
    *slot = *truth;
    *truth = spare;
}

viewpoint model_viewpoint(const model *self, uint64_t tick, tw_entity avatar)
{
    const frame *truth = model_frame(self, tick);
    return (viewpoint){ self->view_radius, truth, truth ? frame_find(truth, avatar) : NULL };
}

static double distance_squared(Position a, Position b)
{
    double dx = (double)a.x - b.x, dy = (double)a.y - b.y;
    return dx * dx + dy * dy;
}

double viewpoint_distance(const viewpoint *self, const entity_state *subject)
{
    return sqrt(distance_squared(self->avatar->position, subject->position));
}

static bool sees_position(const viewpoint *self, Position position)
{
    return distance_squared(self->avatar->position, position) <= self->radius * self->radius;
}

bool viewpoint_sees(const viewpoint *self, const entity_state *subject)
{
    return self->avatar && subject && sees_position(self, subject->position);
}

bool viewpoint_has_update(const viewpoint *now, const viewpoint *before,
                          const entity_state *subject)
{
    if (!viewpoint_sees(now, subject))
        return false;
    /* What did not change has not moved, beyond its precision, so it need not be looked up. */
    return subject->changed || !viewpoint_sees(before, subject);
}

static int compare_x(const void *left, const void *right)
{
    float a = ((const located_entity *)left)->position.x,
          b = ((const located_entity *)right)->position.x;
    return (a > b) - (a < b);
}

static uint32_t first_east_of(const model *self, double x)
{
    uint32_t low = 0, high = self->west_to_east.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (self->west_to_east.items[middle].position.x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Looks only at the strip of the world that the view spans from west to east. */
static uint64_t count_for_avatar(const model *self, uint64_t tick, const entity_state *avatar)
{
    viewpoint now = { self->view_radius, model_frame(self, tick), avatar };
    viewpoint before = model_viewpoint(self, tick - 1, avatar->entity);
    double east = avatar->position.x + now.radius;
    uint64_t updates = 0;
    for (uint32_t i = first_east_of(self, avatar->position.x - now.radius);
         i < self->west_to_east.count && self->west_to_east.items[i].position.x <= east; i++) {
        const located_entity *next = &self->west_to_east.items[i];
        updates += sees_position(&now, next->position) &&
                   viewpoint_has_update(&now, &before, next->subject);
    }
    return updates;
}

uint64_t model_count_updates(model *self, uint64_t tick)
{
    const frame *truth = model_frame(self, tick);
    const entity_state *states = truth->states.items;
    uint32_t count = truth->states.count;
    if (count == 0)
        return 0;

    heap_require(array_reserve(&self->west_to_east, count));
    self->west_to_east.count = count;
    for (uint32_t i = 0; i < count; i++)
        self->west_to_east.items[i] = (located_entity){ states[i].position, &states[i] };
    qsort(self->west_to_east.items, count, sizeof(located_entity), compare_x);

    uint64_t updates = 0;
    for (uint32_t i = 0; i < count; i++)
        if (entity_state_has(&states[i], PART_KIND) && states[i].kind.kind == KIND_AVATAR)
            updates += count_for_avatar(self, tick, &states[i]);
    return updates;
}

void model_free(model *self)
{
    for (size_t i = 0; i < MODEL_TICKS; i++)
        array_free(&self->frames[i].states);
    array_free(&self->west_to_east);
}
