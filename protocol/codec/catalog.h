/* The synced components of a game, numbered as they are on the wire, and its input. */
#ifndef PROTOCOL_CODEC_CATALOG_H
#define PROTOCOL_CODEC_CATALOG_H

#include "protocol/codec/layout.h"

enum {
    CATALOG_MAX_COMPONENTS = 1024,
    CATALOG_MAX_BYTES = 1 << 20,   /* of synced fields, in all components together */
    CATALOG_MAX_INPUT_BYTES = 128, /* so that any input fits the smallest packet */
};

typedef struct catalog_entry {
    const tw_component *description;
    layout layouts[AUDIENCE_COUNT];
} catalog_entry;

/* The zero catalog is empty. It borrows the descriptions, which are checked already. */
typedef struct catalog {
    ARRAY(catalog_entry) components;
    const tw_component *input; /* optional */
    layout input_layout;
    uint32_t byte_count;
    bool has_private; /* whether an owner receives anything that others do not */
} catalog;

static inline bool catalog_is_synced(const tw_component *component)
{
    return component->sync == TW_SYNC_ALL || component->sync == TW_SYNC_OWNER;
}

bool catalog_add(catalog *self, const tw_component *synced, error *problem);
bool catalog_set_input(catalog *self, const tw_component *input, error *problem);
void catalog_free(catalog *self);

/* The component's number, or the count of components. */
uint32_t catalog_find(const catalog *self, const char *name);

#endif
