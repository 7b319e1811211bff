/* The newest that a client has heard of each entity, by the server's handles, with the older
 * versions that a delta may still name. */
#ifndef CLIENT_LIB_CORE_MIRROR_H
#define CLIENT_LIB_CORE_MIRROR_H

#include "common/base/map.h"
#include "protocol/codec/record.h"

typedef struct mirrored {
    tw_entity entity;
    version *oldest; /* the chain starts here, since that is near what a delta names */
    version *newest; /* NULL while the handle is free */
} mirrored;

/* The zero mirror is empty. */
typedef struct mirror {
    catalog components;
    ARRAY(uint64_t) component_bits; /* received, by component number */
    ARRAY(mirrored) by_handle;
    hash_map handles;       /* by id */
    ARRAY(uint32_t) lively; /* handles that had a record on the last tick */
    pool blocks;
    uint64_t tick;
} mirror;

/* Forgets every entity. */
void mirror_clear(mirror *self);
void mirror_free(mirror *self);

/* What changed on one tick is likely to on the next, so that is fetched from memory all at once. */
void mirror_begin_tick(mirror *self, uint64_t tick);

/* Reads one record of the mirror's tick and applies it whole. The record's `state` stays the
 * mirror's, and its `entity` is zero for the removal of one that never arrived. */
bool mirror_apply(mirror *self, uint32_t handle, bit_reader *reader, record *read, error *problem);

/* NULL if the entity is absent. */
const version *mirror_find(const mirror *self, tw_entity entity);

#endif
