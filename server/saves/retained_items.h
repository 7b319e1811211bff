/* Retained data as an operator sees it: named items, to list and to discard. */
#ifndef SERVER_SAVES_RETAINED_ITEMS_H
#define SERVER_SAVES_RETAINED_ITEMS_H

#include <tickwire/ecs.h>

/* Ends the name of a component's bytes that no field describes, as in "Hero:bytes". */
#define RETAINED_BYTES_SUFFIX ":bytes"

typedef enum retained_kind {
    RETAINED_COMPONENT,
    RETAINED_FIELD, /* all of it, or some elements or nested fields */
    RETAINED_BYTES,
    RETAINED_RELATION,
} retained_kind;

typedef struct retained_item {
    char name[2 * TW_MAX_NAME + 2]; /* "Purse", "Purse.gold", "Purse:bytes" or "Likes" */
    retained_kind kind;
    bool superseded;
    uint32_t count;                           /* of entities, or of a relation's pairs */
    const tw_component *layout;               /* NULL for a relation */
    const tw_field *field;                    /* NULL unless it is a field */
    const char *value;                        /* one entity's struct, of `layout` */
    const struct retained_relation *relation; /* NULL unless it is one */
} retained_item;

typedef void retained_visitor(void *context, const retained_item *item);

/* Visits what is retained for one entity, or for all if that is zero. */
void retained_list(const tw_world *world, tw_entity entity, retained_visitor *visit, void *context);

/* Discards every item of this name, and for a component's name its fields and bytes too; or with
 * NULL everything. False if there was nothing to discard. */
bool retained_discard(tw_world *world, const char *name);

#endif
