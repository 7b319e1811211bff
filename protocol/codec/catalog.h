/* A game's synced components, input and events, numbered as they are on the wire. */
#ifndef PROTOCOL_CODEC_CATALOG_H
#define PROTOCOL_CODEC_CATALOG_H

#include "protocol/codec/layout.h"

enum {
    CATALOG_MAX_COMPONENTS = 1024,
    CATALOG_MAX_BYTES = 1 << 20,   /* of synced fields, in all components together */
    CATALOG_MAX_INPUT_BYTES = 128, /* so that any input fits the smallest packet */
    CATALOG_MAX_PREDICTED = 64,
    CATALOG_MAX_EVENTS = 256, /* in each direction */
    CATALOG_MAX_CLIENT_EVENT_BYTES = 2048,
};

typedef struct catalog_entry {
    const tw_component *description;
    layout layouts[AUDIENCE_COUNT];
} catalog_entry;

typedef enum sender { FROM_SERVER, FROM_CLIENT, SENDER_COUNT } sender;

typedef struct event_kind {
    const tw_component *description;
    layout fields;
} event_kind;

typedef ARRAY(event_kind) event_kinds;

/* The zero catalog is empty. It borrows the descriptions, which are checked already. */
typedef struct catalog {
    ARRAY(catalog_entry) components;
    const tw_component *input; /* optional */
    layout input_layout;
    event_kinds events[SENDER_COUNT];
    uint32_t event_words; /* in the largest block of any event */
    uint32_t byte_count;
    uint32_t predicted_count;
    bool has_private; /* whether an owner receives anything that others do not */
} catalog;

static inline bool catalog_is_synced(const tw_component *component)
{
    return component->sync == TW_SYNC_ALL || component->sync == TW_SYNC_OWNER;
}

bool catalog_add(catalog *self, const tw_component *synced, error *problem);
bool catalog_set_input(catalog *self, const tw_component *input, error *problem);
bool catalog_add_event(catalog *self, sender from, const tw_component *description, error *problem);
void catalog_free(catalog *self);

/* Each returns the number for the name, or else for a former name, or else the list's length. */
uint32_t catalog_find(const catalog *self, const char *name);
uint32_t catalog_find_event(const event_kinds *kinds, const char *name);

void catalog_free_events(event_kinds *kinds);

#endif
