/* A component as one audience receives it: a flat table of leaves, which drives all capturing,
 * coding and storing. Their words, end to end, are the component's block. */
#ifndef PROTOCOL_CODEC_LAYOUT_H
#define PROTOCOL_CODEC_LAYOUT_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "protocol/codec/conversion.h"

typedef enum audience { AUDIENCE_EVERYONE, AUDIENCE_OWNER, AUDIENCE_COUNT } audience;

typedef struct layout {
    ARRAY(leaf) leaves;
    uint32_t word_count;
    uint32_t byte_count; /* of the fields, as they count towards TW_MAX_SYNCED_BYTES */
    uint32_t trajectory_count;
    bool has_lists;     /* in the server's description */
    bool converts;      /* some leaf is not HELD_SAME */
    bool has_precision; /* some leaf has one, as those that move do */
} layout;

/* Whether the audience receives a component or field with this `sync`, if it receives the
 * struct around it. */
static inline bool layout_reaches(uint32_t sync, audience to)
{
    return sync != TW_SYNC_NONE && (sync != TW_SYNC_OWNER || to == AUDIENCE_OWNER);
}

/* The words follow `sent`, the server's description. The offsets follow `held`, the local struct's.
 * A client's struct may lack fields, which then have words but no leaf, and may be from another
 * version of the game. Only a layout whose descriptions are the same is for coding. Both must be
 * checked. The caller frees the layout, even on failure. */
bool layout_build(layout *built, const tw_component *sent, const tw_component *held, audience to,
                  error *problem);
/* The same for the owner, with every precision ignored. */
bool layout_build_exact(layout *built, const tw_component *sent, const tw_component *held,
                        error *problem);
void layout_free(layout *self);

/* Fills the block from the struct, with zeros for words that have no leaf. False if a value had to
 * be replaced. */
bool layout_capture(const layout *self, const void *data, uint64_t *block);

static inline void layout_store_leaf(const leaf *self, const uint64_t *block, uint64_t elapsed,
                                     void *data)
{
    if (self->held == HELD_SAME)
        leaf_store(self, block, elapsed, data);
    else
        conversion_store(self, block, elapsed, data);
}

/* Writes every leaf into the struct, as of `elapsed` ticks after the block. */
void layout_store(const layout *self, const uint64_t *block, uint64_t elapsed, void *data);

/* The first leaf whose value does not fit the other end's field, or NULL. The first function may
 * write to `scratch`, a local struct. The second follows layout_capture, with the same arguments.
 */
const leaf *layout_find_store_misfit(const layout *self, const uint64_t *block, void *scratch);
const leaf *layout_find_capture_misfit(const layout *self, const void *data, uint64_t *block);

/* Copies a block, moving its trajectories on by `elapsed` ticks. */
void layout_advance(const layout *self, const uint64_t *from, uint64_t elapsed, uint64_t *to);

/* Names the leaf at `offset`, as in "Inventory.items[3].count". */
void layout_name_leaf(const tw_component *component, uint32_t offset, char *name, size_t capacity);

#endif
