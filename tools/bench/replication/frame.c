#include "tools/bench/replication/frame.h"

#include "tools/bench/heap.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t offset, size;
} layouts[PARTS] = {
    [PART_POSITION] = { "Position", offsetof(entity_state, position), sizeof(Position) },
    [PART_KIND] = { "Kind", offsetof(entity_state, kind), sizeof(Kind) },
    [PART_HEADING] = { "Heading", offsetof(entity_state, heading), sizeof(Heading) },
    [PART_HEALTH] = { "Health", offsetof(entity_state, health), sizeof(Health) },
    [PART_PLACE] = { "Place", offsetof(entity_state, place), sizeof(Place) },
    [PART_FINE_PLACE] = { "FinePlace", offsetof(entity_state, place), sizeof(FinePlace) },
    [PART_AIM] = { "Aim", offsetof(entity_state, aim), sizeof(Aim) },
    [PART_ROTATION] = { "Rotation", offsetof(entity_state, rotation), sizeof(Rotation) },
};

void frame_find_components(const tw_world *world, const tw_component *components[PARTS + 1])
{
    for (part i = 0; i < PARTS; i++)
        components[i] = tw_component_find(world, layouts[i].name);
    components[PARTS] = NULL;
}

static void copy_part(entity_state *self, part which, const void *values, uint32_t row)
{
    if (!values)
        return;
    size_t size = layouts[which].size;
    memcpy((char *)self + layouts[which].offset, (const char *)values + row * size, size);
    self->parts |= (uint8_t)(1U << which);
}

static int compare_entities(const void *left, const void *right)
{
    tw_entity a = ((const entity_state *)left)->entity, b = ((const entity_state *)right)->entity;
    return (a > b) - (a < b);
}

static void sort_states(frame *self)
{
    if (self->states.count)
        qsort(self->states.items, self->states.count, sizeof(entity_state), compare_entities);
}

const entity_state *frame_find(const frame *self, tw_entity entity)
{
    if (self->states.count == 0)
        return NULL;
    const entity_state key = { .entity = entity };
    return bsearch(&key, self->states.items, self->states.count, sizeof key, compare_entities);
}

typedef struct reading {
    frame *into;
    const tw_component *components[PARTS + 1];
    float east_limit;
} reading;

static void read_chunk(tw_chunk *chunk)
{
    const reading *self = chunk->context;
    const void *columns[PARTS];
    for (part i = 0; i < PARTS; i++)
        columns[i] = tw_chunk_read(chunk, self->components[i]);

    const Position *position = columns[PART_POSITION];
    for (uint32_t row = 0; row < chunk->count; row++) {
        if (position && position[row].x > self->east_limit)
            continue;
        entity_state found = { .entity = chunk->entities[row] };
        for (part i = 0; i < PARTS; i++)
            copy_part(&found, i, columns[i], row);
        if (found.parts)
            heap_require(array_push(&self->into->states, found));
    }
}

void frame_read_world(frame *self, tw_world *world, float east_limit)
{
    reading job = { .into = self, .east_limit = east_limit };
    frame_find_components(world, job.components);
    tw_term terms[PARTS + 1] = { 0 };
    for (part i = 0; i < PARTS; i++)
        terms[i] = (tw_term){ job.components[i], TW_TERM_MAY_READ };

    self->tick = tw_world_tick(world);
    self->states.count = 0;
    tw_each(world, .terms = terms, .run = read_chunk, .context = &job);
    sort_states(self);
}

void frame_read_mirror(frame *self, tw_client *client, const tw_component *const *components)
{
    tw_column all;
    tw_client_column(client, NULL, &all);
    self->tick = tw_client_get_status(client)->tick;
    self->states.count = 0;
    for (uint32_t row = 0; row < all.count; row++) {
        entity_state found = { .entity = all.entities[row] };
        for (part i = 0; i < PARTS; i++)
            copy_part(&found, i, tw_client_get_component(client, found.entity, components[i]), 0);
        heap_require(array_push(&self->states, found));
    }
    sort_states(self);

    for (const tw_change *change; (change = tw_client_next_change(client));) {
        entity_state *subject = (entity_state *)frame_find(self, change->entity);
        if (subject && (change->kind == TW_ADDED || change->kind == TW_CHANGED))
            subject->changed = true;
    }
}

/* The mirror rounds once more, to a float of the size of `magnitude`. */
static bool within(double difference, double precision, double magnitude)
{
    return fabs(difference) <= precision + fabs(magnitude) * FLT_EPSILON;
}

static bool places_agree(Place a, Place b, double precision)
{
    return within((double)a.x - b.x, precision, b.x) && within((double)a.y - b.y, precision, b.y) &&
           within((double)a.z - b.z, precision, b.z);
}

static bool aims_agree(Aim a, Aim b)
{
    return within(remainder((double)a.yaw - b.yaw, TURN), AIM_PRECISION, TURN) &&
           within((double)a.pitch - b.pitch, AIM_PRECISION, b.pitch);
}

static bool rotations_agree(tw_quat a, tw_quat b)
{
    double side = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -1 : 1;
    return within(side * a.x - b.x, ROTATION_PRECISION, 1) &&
           within(side * a.y - b.y, ROTATION_PRECISION, 1) &&
           within(side * a.z - b.z, ROTATION_PRECISION, 1) &&
           within(side * a.w - b.w, ROTATION_PRECISION, 1);
}

const char *entity_state_difference(const entity_state *shown, const entity_state *truth)
{
    Position a = shown->position, b = truth->position;
    double turned = (double)shown->heading.angle - truth->heading.angle;
    if (shown->parts != truth->parts)
        return "set of components";
    if (!within((double)a.x - b.x, POSITION_PRECISION, b.x))
        return "Position.x";
    if (!within((double)a.y - b.y, POSITION_PRECISION, b.y))
        return "Position.y";
    if (!within(remainder(turned, TURN), HEADING_PRECISION, TURN))
        return "Heading.angle";
    if (!places_agree(shown->place, truth->place, entity_state_place_precision(truth)))
        return "Place";
    if (!aims_agree(shown->aim, truth->aim))
        return "Aim";
    if (!rotations_agree(shown->rotation.value, truth->rotation.value))
        return "Rotation";
    if (shown->health.hp != truth->health.hp)
        return "Health.hp";
    return shown->kind.kind != truth->kind.kind ? "Kind.kind" : NULL;
}
