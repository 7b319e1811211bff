/* The arrays of component structs that the program reads. A column is a sparse set, keyed by the
 * entity's slot in the render state. A value is decoded only when it is read, so a component that
 * the program ignores costs nothing. */
#ifndef CLIENT_LIB_CORE_COLUMN_H
#define CLIENT_LIB_CORE_COLUMN_H

#include "common/base/map.h"
#include "protocol/codec/catalog.h"

#include <tickwire/client.h>

/* Of what malloc returns, and so of the structs that a program reads. Every 64-bit system gives 16,
 * though on Windows and on Apple's ARM64 max_align_t says 8. */
#ifdef _MSC_VER /* which has no max_align_t in C */
enum { HEAP_ALIGNMENT = 2 * sizeof(void *) };
#else
enum { HEAP_ALIGNMENT = sizeof(void *) == 8 ? 16 : alignof(max_align_t) };
#endif

#define COLUMN_STALE (-1.0)
#define COLUMN_NO_ROW UINT32_MAX

typedef struct column_row {
    double valid_until; /* the last render time for which the value is right, or COLUMN_STALE */
    uint32_t slot;
} column_row;

typedef struct column {
    const tw_component *description; /* NULL if the client's options lack the component */
    layout layouts[AUDIENCE_COUNT];
    uint32_t number;              /* the component's */
    bool active;                  /* the program has read it, so its rows are kept up to date */
    ARRAY(uint32_t) row_plus_one; /* by slot; zero for no row */
    ARRAY(column_row) rows;
    ARRAY(tw_entity) entities;
    ARRAY(char) values;
} column;

/* A component has two columns: one for the server's struct, and one for the client's own. */
enum column_side { COLUMN_SERVER, COLUMN_CLIENT, COLUMN_SIDES };

/* The zero set is empty. */
typedef struct column_set {
    ARRAY(column) all;   /* by component number, and then by side */
    hash_map indices;    /* into `all`, by a description's address */
    ARRAY(char) scratch; /* large enough for a value of any column */
} column_set;

bool column_set_add(column_set *self, const catalog *components, uint32_t number,
                    enum column_side side, const tw_component *description, error *problem);
void column_set_free(column_set *self);

/* The column for a description, active or not. */
column *column_set_find(column_set *self, const catalog *components, const tw_component *component,
                        error *problem);

void column_deactivate(column *self);

/* For TW_ADDED, TW_CHANGED and TW_REMOVED. False when memory runs out. */
bool column_apply(column *self, uint32_t slot, tw_entity entity, enum tw_change_kind kind);

static inline column *column_at(const column_set *set, uint32_t number, enum column_side side)
{
    return &set->all.items[number * COLUMN_SIDES + side];
}

static inline uint32_t column_row_of(const column *self, uint32_t slot)
{
    return slot < self->row_plus_one.count ? self->row_plus_one.items[slot] - 1 : COLUMN_NO_ROW;
}

static inline void *column_value(const column *self, uint32_t row)
{
    return self->values.items + (size_t)row * self->description->size;
}

#endif
