/* What the writer and the reader of records share. */
#ifndef PROTOCOL_CODEC_RECORD_FORM_H
#define PROTOCOL_CODEC_RECORD_FORM_H

#include "protocol/codec/block.h"
#include "protocol/codec/record.h"

enum { ORDER_GAP = 2, ORDER_AGE = 0, ORDER_COUNT = 1, ORDER_NUMBER = 0, ORDER_LENGTH = 6 };

/* How a record starts. The fixed coding has neither kind of motion delta, and no fragments. From
 * FORM_DELTA on, they are in the order of record_kind. */
typedef enum record_form {
    FORM_MOTION,
    FORM_PROVISIONAL,
    FORM_VALUES,
    FORM_DELTA,
    FORM_FULL,
    FORM_DESPAWNED,
    FORM_LEFT,
    FORM_FRAGMENT,
    FORM_COUNT,
} record_form;

/* Whether a record of this form has a block for the component. */
static inline bool has_block(record_form form, const layout *fields)
{
    return form > FORM_PROVISIONAL || fields->has_precision;
}

typedef enum likeness { OTHER_COMPONENTS, SAME_COMPONENTS, SAME_BUT_FOR_MOTION } likeness;

/* Motion is a change to a component that has a precision. */
static inline likeness compare(const catalog *components, const version *a, const version *b)
{
    if (a->word_count != b->word_count)
        return OTHER_COMPONENTS;
    uint64_t differences = 0;
    for (part at = part_first(components, a); at.number != PART_END;
         at = part_next(components, a, at)) {
        if (b->words[at.word - 1] != at.number)
            return OTHER_COMPONENTS;
        for (uint32_t i = 0; !at.fields->has_precision && i < at.fields->word_count; i++)
            differences |= a->words[at.word + i] ^ b->words[at.word + i];
    }
    return differences ? SAME_COMPONENTS : SAME_BUT_FOR_MOTION;
}

/* The version that gives the baseline a trend, if `previous` can. */
static inline const version *trend_source(const catalog *components, const version *previous,
                                          const version *base, uint64_t tick)
{
    bool usable = previous && previous->tick + 1 == base->tick &&
                  tick - base->tick <= BASELINE_MAX_TREND_TICKS &&
                  compare(components, base, previous) != OTHER_COMPONENTS;
    return usable ? previous : NULL;
}

static inline baseline baseline_at(const version *base, const version *previous,
                                   const uint64_t *block, uint64_t tick, bool adaptive)
{
    return (baseline){ block, base ? tick - base->tick : 0,
                       block && previous ? previous->words + (block - base->words) : NULL,
                       adaptive };
}

#endif
