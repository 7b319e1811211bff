/* The checks and timings that a script has recorded, by name, over all its clients. */
#ifndef TOOLS_BOT_SCRIPT_RESULTS_H
#define TOOLS_BOT_SCRIPT_RESULTS_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "tools/bot/distribution.h"

enum { SCRIPT_MAX_NAMES = 256, SCRIPT_MAX_NAME_BYTES = 100 };

typedef struct script_check {
    char name[SCRIPT_MAX_NAME_BYTES + 1];
    uint64_t passed, failed;
    error first_failure; /* the client, the line and any detail */
} script_check;

typedef struct script_timing {
    char name[SCRIPT_MAX_NAME_BYTES + 1];
    sample_bins samples_ms;
} script_timing;

/* Zeroed, it is empty. Both lists are in the order of first use. */
typedef struct script_results {
    ARRAY(script_check) checks;
    ARRAY(script_timing) timings;
} script_results;

/* `failure` is NULL for a check that passed. */
bool script_results_add_check(script_results *self, const char *name, const char *failure,
                              error *problem);
bool script_results_add_timing(script_results *self, const char *name, double ms, error *problem);

/* The first that has ever failed, or NULL. */
const script_check *script_results_failed_check(const script_results *self);

void script_results_free(script_results *self);

#endif
