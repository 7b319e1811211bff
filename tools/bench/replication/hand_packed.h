/* The peer for scenes of bodies: the size of what a careful programmer would pack by hand, after
 * Glenn Fiedler's "Snapshot Compression". docs/performance.md gives its rules. */
#ifndef TOOLS_BENCH_REPLICATION_HAND_PACKED_H
#define TOOLS_BENCH_REPLICATION_HAND_PACKED_H

#include "tools/bench/replication/frame.h"

/* For one snapshot of `now`, whose baseline is `before`. It counts no header, and no spawn. */
uint64_t hand_packed_bits(const frame *now, const frame *before);

#endif
