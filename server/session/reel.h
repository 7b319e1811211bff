/* The recent values of one component: a frame for each tick, in which each entity has its track. */
#ifndef SERVER_SESSION_REEL_H
#define SERVER_SESSION_REEL_H

#include "common/base/map.h"
#include "protocol/codec/layout.h"

typedef struct track {
    tw_entity entity;      /* zero while the track is spare */
    uint64_t since, until; /* the ticks that it holds, or held before they were overwritten */
} track;

typedef ARRAY(char) reel_frame;

typedef struct reel {
    const tw_component *component;
    layout shape;
    ARRAY(track) tracks;
    ARRAY(uint32_t) spare;
    hash_map places;          /* of the tracks, by entity */
    ARRAY(reel_frame) frames; /* by tick, wrapped */
} reel;

/* A time between two ticks that the reel holds. */
typedef struct reel_time {
    uint64_t tick;
    double share; /* of the way to the next */
} reel_time;

/* The caller frees the reel, whether this fails or not. */
bool reel_init(reel *self, const tw_component *component, uint32_t frame_count, error *problem);
void reel_free(reel *self);

/* False when memory runs out. */
bool reel_record(reel *self, uint64_t tick, tw_entity entity, const void *value);

/* Forgets the entities that were not recorded on this tick. */
void reel_end_tick(reel *self, uint64_t tick);

/* Forgets an entity's values from before this tick. */
void reel_cut(reel *self, tw_entity entity, uint64_t tick);

/* False if the reel does not hold the entity at that time. */
bool reel_read(const reel *self, tw_entity entity, reel_time time, void *value);

static inline const void *reel_value(const reel *self, uint64_t tick, uint32_t place)
{
    return self->frames.items[tick % self->frames.count].items +
           (size_t)place * self->component->size;
}

#endif
