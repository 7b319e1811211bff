/* An event on the wire is a MessagePack array: its kind, its tick, and the value of each leaf.
 * In memory it is a block of its kind's layout, which is always exact. */
#ifndef PROTOCOL_CODEC_EVENT_H
#define PROTOCOL_CODEC_EVENT_H

#include "protocol/codec/catalog.h"
#include "protocol/wire/control.h"

typedef struct event {
    uint32_t kind; /* its index in the catalog's list for the sender */
    uint64_t tick;
    uint64_t *block; /* with space for the catalog's `event_words` */
} event;

/* Replaces the writer's contents. */
void event_put(control_writer *writer, const event_kinds *kinds, const event *self);

/* The same without the elements past the end of each list, for a reader with FEATURE_LISTS. */
void event_put_trimmed(control_writer *writer, const event_kinds *kinds, const event *self);

/* False if it is not one of these kinds, with a value of the right type for each leaf. It
 * reads both forms. */
bool event_get(const msgpack_object *object, const event_kinds *kinds, event *self);

/* Audits use these encodings too. A getter returns false if the object has another type. */
void event_put_quat(msgpack_packer *packer, tw_quat value);
bool event_get_quat(const msgpack_object *object, double parts[4]);
bool event_get_real(const msgpack_object *object, double *value);

#endif
