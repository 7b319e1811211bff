/* Reassembles the records that were too large for one packet, in the adaptive coding. Unlike those
 * of a whole snapshot, their fragments may arrive over many ticks. */
#ifndef CLIENT_LIB_CORE_PARTIAL_RECORDS_H
#define CLIENT_LIB_CORE_PARTIAL_RECORDS_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/map.h"
#include "protocol/codec/packet.h"

typedef struct partial_record {
    uint32_t handle;
    large_record_header header; /* of its latest fragment, but with the highest sequence number */
    uint32_t missing;           /* fragments */
    bool received[PACKET_MAX_FRAGMENTS];
    uint8_t bytes[];
} partial_record;

/* At most one for each handle. The zero value is empty. */
typedef struct partial_records {
    ARRAY(partial_record *) all;
    hash_map by_handle; /* indices in `all` */
} partial_records;

/* Reads a fragment. Sets `added` to its record, which is whole if nothing is `missing`. */
bool partial_records_add(partial_records *self, uint32_t handle, const snapshot_header *snapshot,
                         bit_reader *reader, const partial_record **added, error *problem);

/* Does nothing if the handle has none. */
void partial_records_remove(partial_records *self, uint32_t handle);
void partial_records_free(partial_records *self);

#endif
