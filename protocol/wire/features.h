/* Features let the wire grow within version 1. A client's hello names those that it has, and each
 * welcome names those that the server uses on that connection. An end ignores a name that it does
 * not know, so it plays with older and newer ends alike.
 *
 * To add one, add its constant here, its name in features.c, and its row in docs/protocol.md. The
 * server finds a connection's set in its `subscription`, and the client in its `welcome`. A resumed
 * connection has a set of its own. */
#ifndef PROTOCOL_WIRE_FEATURES_H
#define PROTOCOL_WIRE_FEATURES_H

#include "protocol/wire/control.h"

/* Only the names travel, but checkpoints hold the numbers, so a new one goes last. */
typedef enum wire_feature {
    FEATURE_IDLE,
    FEATURE_LISTS, /* events leave out the elements past the end of a list */
    FEATURE_REQUESTS,
    FEATURE_PAYLOADS,
    FEATURE_ADAPTIVE_CODING,
    FEATURE_TRANSFERS, /* and redirects */
    FEATURE_COUNT,
} wire_feature;

/* A bit for each feature. Zero is the wire of version 1.0. */
typedef uint32_t feature_set;

#define FEATURE_BIT(feature) ((feature_set)1 << (feature))
#define FEATURES_ALL (FEATURE_BIT(FEATURE_COUNT) - 1)

static inline bool features_have(feature_set set, wire_feature feature)
{
    return (set & FEATURE_BIT(feature)) != 0;
}

/* How many entries features_put adds to a map: none for the empty set. */
static inline uint32_t features_entry_count(feature_set set)
{
    return set != 0;
}

/* Adds the entry "features", an array of names. */
void features_put(control_writer *writer, feature_set set);

/* The known names under "features". Anything else there is skipped. */
feature_set features_get(const msgpack_object *map);

#endif
