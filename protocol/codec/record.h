/* A record is the part of a snapshot that is about one entity:
 *
 *     1     gap blocks                     Values changed on the snapshot's tick.
 *     0 00  gap age outline blocks         Any other delta.
 *     0 10  owned id age outline blocks    Full state, which needs no baseline.
 *     0 01                                 It was despawned.
 *     0 11                                 It left the view.
 *
 * `age` is the ticks from the version to the snapshot, and `gap` those from its baseline to it.
 * The outline is its parent, its count of teleports and its list of components, each behind a bit
 * that says whether it differs from the baseline's. If the game predicts, an owner's outline
 * starts with one more bit: whether the entity takes the owner's inputs. */
#ifndef PROTOCOL_CODEC_RECORD_H
#define PROTOCOL_CODEC_RECORD_H

#include "protocol/codec/bits.h"
#include "protocol/codec/version.h"

typedef enum record_kind { RECORD_DELTA, RECORD_FULL, RECORD_DESPAWNED, RECORD_LEFT } record_kind;

/* The most bytes that a record of this version can take, with a writer's slack. */
size_t record_max_size(const version *self);

typedef struct record_source {
    const catalog *components;
    uint64_t tick; /* the snapshot's */
    tw_entity entity;
    bool owned;
    const version *newest;
    const version *base; /* NULL for full state */
} record_source;

typedef struct record_block {
    uint32_t number, bit_count;
} record_block;

/* Writes to an empty writer. Lists the bits of each component in `blocks`, and returns their count.
 */
uint32_t record_put_state(bit_writer *writer, const record_source *source, record_block *blocks);
void record_put_removal(bit_writer *writer, record_kind kind);

typedef struct record {
    record_kind kind;
    tw_entity entity; /* for full state */
    version *state;   /* for full state or a delta; the caller destroys it */
    version *base;    /* for a delta: the one of `versions` that it names */
} record;

typedef struct record_sink {
    const catalog *components;
    uint64_t tick;     /* the snapshot's */
    version *versions; /* the chain of versions under the record's handle */
    pool *blocks;
    uint64_t *component_bits; /* by component number; the bits read are added to it */
} record_sink;

bool record_get(bit_reader *reader, const record_sink *sink, record *read, error *problem);

#endif
