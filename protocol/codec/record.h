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
 * starts with one more bit: whether the entity takes the owner's inputs.
 *
 * The adaptive coding has no `gap`: the baseline is the newest version whose snapshot the server
 * knows to have arrived. Its records are:
 *
 *     1        blocks                      Only components with a precision changed, and follow.
 *     0 00     blocks                      Any values changed on the snapshot's tick.
 *     0 10     owned id age outline blocks
 *     0 01                                 It was despawned.
 *     0 11 1   length blocks               Like the first, but provisional.
 *     0 11 01  age outline blocks          Any other delta.
 *     0 11 000                             It left the view.
 *     0 11 001 header bytes                A fragment of a record; see large_record_header.
 *
 * A provisional delta saves sending a spawn twice. Its baseline is the entity's first record, which
 * may have been lost, so it can be skipped. */
#ifndef PROTOCOL_CODEC_RECORD_H
#define PROTOCOL_CODEC_RECORD_H

#include "protocol/codec/bits.h"
#include "protocol/codec/version.h"

typedef enum record_kind {
    RECORD_DELTA,
    RECORD_FULL,
    RECORD_DESPAWNED,
    RECORD_LEFT,
    RECORD_FRAGMENT, /* the caller reads or writes the rest */
    RECORD_SKIPPED,  /* only read: a provisional delta whose baseline was lost */
} record_kind;

/* The most bytes that a record of this version can take, with a writer's slack. */
size_t record_max_size(const version *self);

typedef struct record_source {
    const catalog *components;
    uint64_t tick; /* the snapshot's */
    tw_entity entity;
    bool owned;
    const version *newest;
    const version *base; /* NULL for full state */

    bool adaptive;           /* the rest is only for that coding */
    bool provisional;        /* `base` is the entity's first record, and not acknowledged yet */
    const version *previous; /* of the tick before `base`, if the client has that too */
} record_source;

/* Whether the delta may be provisional: it is of this tick, and changes nothing but trajectories.
 * Any other change must not wait for a lost packet. */
bool record_may_be_provisional(const record_source *source);

typedef struct record_block {
    uint32_t number, bit_count;
} record_block;

/* Writes to an empty writer. Lists each component's bits in `blocks`, and returns their count. */
uint32_t record_put_state(bit_writer *writer, const record_source *source, record_block *blocks);

/* For a removal, which is only that, or a fragment. */
void record_put_kind(bit_writer *writer, record_kind kind, bool adaptive);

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
    bool adaptive;
    uint32_t sequence, unacked; /* as in the snapshot's header */
} record_sink;

bool record_get(bit_reader *reader, const record_sink *sink, record *read, error *problem);

#endif
