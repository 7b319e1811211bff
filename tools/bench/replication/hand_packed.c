#include "tools/bench/replication/hand_packed.h"

#include "protocol/codec/quat.h"

#include <math.h>
#include <stdlib.h>

enum { ENTITY_BITS = 4, PLACE_BITS = 50, AIM_BITS = 22, ROTATION_BITS = 29, ROTATION_WIDTH = 9 };

/* Includes the bit that says whether the group differs. */
static unsigned group_bits(const int64_t *deltas, size_t count, unsigned whole_bits, bool *differs)
{
    unsigned bits = 0;
    int64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        bits += llabs(deltas[i]) < 16 ? 6 : 10;
        largest = llabs(deltas[i]) > largest ? llabs(deltas[i]) : largest;
    }
    *differs |= largest > 0;
    return largest == 0 ? 1 : 2 + (largest < 272 ? bits : whole_bits);
}

/* A step of twice the precision gives the same largest error. */
static int64_t delta_of(float now, float before, double precision)
{
    return llround(now / (2 * precision)) - llround(before / (2 * precision));
}

static unsigned place_bits(Place now, Place before, double precision, bool *differs)
{
    const int64_t deltas[] = { delta_of(now.x, before.x, precision),
                               delta_of(now.y, before.y, precision),
                               delta_of(now.z, before.z, precision) };
    return group_bits(deltas, COUNT_OF(deltas), PLACE_BITS, differs);
}

static unsigned aim_bits(Aim now, Aim before, bool *differs)
{
    double steps_in_turn = round(TURN / (2 * AIM_PRECISION));
    const int64_t deltas[] = {
        (int64_t)remainder((double)delta_of(now.yaw, before.yaw, AIM_PRECISION), steps_in_turn),
        delta_of(now.pitch, before.pitch, AIM_PRECISION),
    };
    return group_bits(deltas, COUNT_OF(deltas), AIM_BITS, differs);
}

static unsigned rotation_bits(Rotation now, Rotation before, bool *differs)
{
    uint64_t to = quat_pack(now.value, ROTATION_WIDTH);
    uint64_t from = quat_pack(before.value, ROTATION_WIDTH);
    bool same_largest = to % 4 == from % 4;
    int64_t deltas[3];
    for (unsigned i = 0; i < 3; i++)
        deltas[i] = same_largest ? quat_packed_part(to, ROTATION_WIDTH, i + 1) -
                                       quat_packed_part(from, ROTATION_WIDTH, i + 1)
                                 : INT32_MAX;
    return group_bits(deltas, COUNT_OF(deltas), ROTATION_BITS, differs);
}

static unsigned entity_bits(const entity_state *now, const entity_state *before)
{
    bool differs = false;
    unsigned bits = ENTITY_BITS;
    if (entity_state_has(now, PART_PLACE) || entity_state_has(now, PART_FINE_PLACE))
        bits += place_bits(now->place, before->place, entity_state_place_precision(now), &differs);
    if (entity_state_has(now, PART_AIM))
        bits += aim_bits(now->aim, before->aim, &differs);
    if (entity_state_has(now, PART_ROTATION))
        bits += rotation_bits(now->rotation, before->rotation, &differs);
    return differs ? bits : 0;
}

uint64_t hand_packed_bits(const frame *now, const frame *before)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < now->states.count; i++) {
        const entity_state *then = frame_find(before, now->states.items[i].entity);
        bits += then ? entity_bits(&now->states.items[i], then) : 0;
    }
    return bits;
}
