/* An event on the wire is a MessagePack array: its kind, its tick, and the value of each leaf.
 * Here it is a block of its kind's layout, which is always exact. */
#ifndef PROTOCOL_CODEC_EVENT_H
#define PROTOCOL_CODEC_EVENT_H

#include "protocol/codec/catalog.h"
#include "protocol/wire/control.h"

typedef struct event {
    uint32_t kind; /* its place in the catalog's list for the sender */
    uint64_t tick;
    uint64_t *block; /* with room for the catalog's `event_words` */
} event;

/* Starts the writer afresh. */
void event_put(control_writer *writer, const event_kinds *kinds, const event *self);

/* False if it is not one of these kinds, with a value of the right type for each leaf. */
bool event_get(const msgpack_object *item, const event_kinds *kinds, event *self);

#endif
