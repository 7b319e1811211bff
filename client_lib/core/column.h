/* One component of the stage as a packed array of a struct: a sparse set, keyed by actor.
 * Values are written only when they are read, so what a program ignores costs it nothing. */
#ifndef CLIENT_LIB_CORE_COLUMN_H
#define CLIENT_LIB_CORE_COLUMN_H

#include "protocol/codec/catalog.h"

#include <tickwire/client.h>

#define COLUMN_CHANGED (-1.0)
#define COLUMN_NO_ROW UINT32_MAX

typedef struct column_row {
    double holds_until; /* the last time for which the value holds, or COLUMN_CHANGED */
    uint32_t actor;
} column_row;

typedef struct column {
    const tw_component *held; /* NULL for no column */
    layout layouts[AUDIENCE_COUNT];
    uint32_t number;
    bool in_use;
    ARRAY(uint32_t) row_after; /* by actor: its row plus one, or zero */
    ARRAY(column_row) rows;
    ARRAY(tw_entity) entities;
    ARRAY(char) values;
} column;

bool column_init(column *self, const catalog *components, uint32_t number, const tw_component *held,
                 error *problem);
void column_free(column *self);

/* Takes the column out of use. */
void column_empty(column *self);

/* For TW_ADDED, TW_CHANGED and TW_REMOVED. False when memory runs out. */
bool column_follow(column *self, uint32_t actor, tw_entity entity, enum tw_change_kind kind);

static inline uint32_t column_row_of(const column *self, uint32_t actor)
{
    return actor < self->row_after.count ? self->row_after.items[actor] - 1 : COLUMN_NO_ROW;
}

static inline void *column_value(const column *self, uint32_t row)
{
    return self->values.items + (size_t)row * self->held->size;
}

#endif
