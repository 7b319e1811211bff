/* The recent values of one component: a frame for each tick, and a track for each entity, which is
 * its index in every frame. */
#ifndef SERVER_SESSION_REWIND_REWIND_BUFFER_H
#define SERVER_SESSION_REWIND_REWIND_BUFFER_H

#include "common/base/map.h"
#include "protocol/codec/layout.h"

typedef struct track {
    tw_entity entity;      /* zero while the track is free */
    uint64_t since, until; /* the ticks that it holds, or held before they were overwritten */
} track;

typedef ARRAY(char) rewind_frame;

typedef struct rewind_buffer {
    const tw_component *component;
    layout fields;
    ARRAY(track) tracks;
    ARRAY(uint32_t) free_tracks;
    hash_map indices;           /* of the tracks, by entity */
    ARRAY(rewind_frame) frames; /* by tick, wrapped */
} rewind_buffer;

/* A time between two ticks that the buffer holds. */
typedef struct rewind_time {
    uint64_t from, to; /* the same, for a time that is exactly on a tick */
    double fraction;   /* of the way from one to the other */
} rewind_time;

/* The caller frees the buffer, whether this fails or not. */
bool rewind_buffer_init(rewind_buffer *self, const tw_component *component, uint32_t frame_count,
                        error *problem);
void rewind_buffer_free(rewind_buffer *self);

/* False when memory runs out. */
bool rewind_buffer_record(rewind_buffer *self, uint64_t tick, tw_entity entity, const void *value);

/* Forgets the entities that were not recorded on this tick. */
void rewind_buffer_end_tick(rewind_buffer *self, uint64_t tick);

/* Forgets an entity's values from before this tick. */
void rewind_buffer_cut(rewind_buffer *self, tw_entity entity, uint64_t tick);

/* False if the buffer does not hold the entity at that time. */
bool rewind_buffer_read(const rewind_buffer *self, tw_entity entity, rewind_time time, void *value);

static inline const void *rewind_buffer_value(const rewind_buffer *self, uint64_t tick,
                                              uint32_t index)
{
    return self->frames.items[tick % self->frames.count].items +
           (size_t)index * self->component->size;
}

#endif
