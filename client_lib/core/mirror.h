/* The newest version received of each entity, by the server's handle, with the older versions that
 * a delta may still use as its baseline. */
#ifndef CLIENT_LIB_CORE_MIRROR_H
#define CLIENT_LIB_CORE_MIRROR_H

#include "common/base/map.h"
#include "protocol/codec/packet.h"
#include "protocol/codec/record.h"

typedef struct mirror_entry {
    tw_entity entity;
    version *oldest; /* the list starts here, since a delta's baseline is usually near this end */
    version *newest; /* NULL while the handle is unused */
} mirror_entry;

/* The zero mirror is empty. */
typedef struct mirror {
    catalog components;
    ARRAY(uint64_t) component_bits; /* received, by component number */
    ARRAY(mirror_entry) entries;    /* by handle */
    hash_map handles;               /* by entity id */
    ARRAY(uint32_t) recent_handles; /* the first that had a record on the last tick */
    pool blocks;
    uint64_t tick;
    bool adaptive; /* the coding of its records */
} mirror;

/* Removes every entity, and keeps the catalog. */
void mirror_clear(mirror *self);
void mirror_free(mirror *self);

/* Also prefetches the entities that changed on the last tick, which are likely to change again. */
void mirror_begin_tick(mirror *self, uint64_t tick);

/* Reads one record of the header's tick and applies it, unless it is a fragment. The mirror owns
 * `applied->state`. `applied->entity` is zero for a record of an entity that never arrived. */
bool mirror_apply(mirror *self, const snapshot_header *header, uint32_t handle, bit_reader *reader,
                  record *applied, error *problem);

/* NULL if the entity is absent. */
const version *mirror_find(const mirror *self, tw_entity entity);

#endif
