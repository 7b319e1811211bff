/* Puts together the snapshots that were too large for one packet. */
#ifndef CLIENT_LIB_CORE_PIECES_H
#define CLIENT_LIB_CORE_PIECES_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "protocol/codec/packet.h"

typedef struct assembly {
    fragment_header of;
    uint32_t missing; /* zero when it is free */
    uint8_t has[(PACKET_MAX_FRAGMENTS + 7) / 8];
    ARRAY(uint8_t) bytes;
} assembly;

/* The zero value is empty. */
typedef struct pieces {
    ARRAY(assembly) assemblies;
} pieces;

/* Sets `whole` to the snapshot that this piece completes, valid until the next call, or to NULL.
 * Assemblies from before `oldest_tick` are given up. */
bool pieces_add(pieces *self, const fragment_header *header, const uint8_t *piece,
                uint64_t oldest_tick, const uint8_t **whole, error *problem);
void pieces_free(pieces *self);

#endif
