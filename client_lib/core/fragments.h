/* Reassembles the snapshots that were too large for one packet. */
#ifndef CLIENT_LIB_CORE_FRAGMENTS_H
#define CLIENT_LIB_CORE_FRAGMENTS_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "protocol/codec/packet.h"

typedef struct partial_snapshot {
    fragment_header header;
    uint32_t missing; /* fragments; zero marks an unused entry */
    bool received[PACKET_MAX_FRAGMENTS];
    ARRAY(uint8_t) bytes;
} partial_snapshot;

typedef ARRAY(partial_snapshot) fragment_buffer;

/* Sets `snapshot` to the bytes that this fragment completes, valid until the next call, or to NULL.
 * Discards partial snapshots from before `oldest_tick`. */
bool fragments_add(fragment_buffer *self, const fragment_header *header, const uint8_t *fragment,
                   uint64_t oldest_tick, const uint8_t **snapshot, error *problem);
void fragments_free(fragment_buffer *self);

#endif
