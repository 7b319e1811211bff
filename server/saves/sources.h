/* A save's components during a restore. Values move out of them, by name or through the game's
 * `migrate`, and what is left at the end is retained. */
#ifndef SERVER_SAVES_SOURCES_H
#define SERVER_SAVES_SOURCES_H

#include "common/base/map.h"
#include "server/saves/save.h"

typedef struct source {
    const saved_component *saved;
    const tw_component *owner; /* the world's component of that name or former name, or NULL */
    bool is_placed;            /* its entities have got a component for it */
    bool is_complete;          /* it was copied whole, so nothing is left */

    /* Each is NULL, or has a struct for each row. */
    char *left;       /* the values that have not moved */
    char *superseded; /* retained values whose places were taken */
    char *untaken;    /* if some value does not fit: the values that `migrate` has not taken */

    hash_map rows;   /* by entity, once `migrate` asks for them */
    bool *was_taken; /* likewise, for each row: `migrate` took something from it */
} source;

typedef struct sources {
    const save *from;
    tw_world *world;
    ARRAY(source) all; /* as in the save */
} sources;

/* Free it even if this fails. */
bool sources_init(sources *self, const save *from, tw_world *world, error *problem);
void sources_free(sources *self);

static inline tw_entity source_entity(const sources *self, const source *item, uint32_t row)
{
    return save_id(self->from, save_number(item->saved->entities, row));
}

static inline size_t source_offset(const source *item, uint32_t row)
{
    return (size_t)row * item->saved->layout->size;
}

/* Sets `*copy` to a copy of the saved values, unless it is set. False when memory runs out. */
bool source_copy_values(const source *item, char **copy);

/* tw_saved_take and tw_saved_entities. The context is the sources. */
bool sources_take(void *context, tw_entity entity, const char *path, tw_value *value);
uint32_t sources_list(void *context, const char *component, tw_entity *entities, uint32_t capacity);

/* Adds what is left to the world's retained data. */
bool sources_retain(sources *self, error *problem);

#endif
