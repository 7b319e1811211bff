/* The entities that a client holds, by the server's handles, each with the versions that a delta
 * may still name. Applying a record updates the columns and queues the changes. */
#ifndef CLIENT_LIB_CORE_MIRROR_H
#define CLIENT_LIB_CORE_MIRROR_H

#include "client_lib/core/column.h"
#include "protocol/base/map.h"
#include "protocol/codec/record.h"

typedef struct mirrored {
    version *newest; /* NULL while the handle is free */
    uint32_t place;  /* in `ids` */
} mirrored;

/* A component can be read as the server describes it, and as the client's options do. */
typedef struct column_pair {
    column described, bound;
} column_pair;

/* The zero mirror is empty. */
typedef struct mirror {
    catalog components;
    ARRAY(column_pair) columns;     /* by component number */
    ARRAY(uint64_t) component_bits; /* received, by component number */
    hash_map column_places; /* from a description's address: twice the number, plus 1 if bound */
    ARRAY(mirrored) by_handle;
    ARRAY(tw_entity) ids;
    hash_map handles; /* by id */
    ARRAY(tw_change) changes;
    pool blocks;
    uint64_t tick;
} mirror;

/* Once the catalog is filled. */
bool mirror_describe_columns(mirror *self, error *problem);
bool mirror_bind(mirror *self, const tw_component *held, error *problem);
void mirror_free(mirror *self);

/* Reads one record of the mirror's tick and applies it whole. */
bool mirror_apply(mirror *self, uint32_t handle, bit_reader *reader, error *problem);

/* NULL if the entity is absent. */
const version *mirror_find(const mirror *self, tw_entity entity);

/* The column for a description. It is filled when first asked for, and kept up from then on. */
column *mirror_column(mirror *self, const tw_component *component, error *problem);

/* Brings a row up to the mirror's tick, and returns its value. */
const void *mirror_refresh(mirror *self, column *values, uint32_t row);

#endif
