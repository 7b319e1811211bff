/* The sentence that opens a report, whether as text, JSON or HTML. */
#ifndef TOOLS_BOT_OUTPUT_HEADLINE_H
#define TOOLS_BOT_OUTPUT_HEADLINE_H

#include "tools/bot/outcome.h"

enum { HEADLINE_CAPACITY = 256 };

typedef enum verdict {
    VERDICT_GOOD,
    VERDICT_QUALIFIED, /* it was interrupted, or passed with a reservation */
    VERDICT_BAD
} verdict;

/* It ends without a full stop. */
verdict headline_write(const outcome *result, char headline[HEADLINE_CAPACITY]);

#endif
