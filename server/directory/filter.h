/* A filter chooses among labels. Each of its keys has a value that the label's must equal, a list
 * of such values, or a range of numbers: {"map": "cave", "mode": [1, 2], "level": {"min": 3}} */
#ifndef SERVER_DIRECTORY_FILTER_H
#define SERVER_DIRECTORY_FILTER_H

#include "server/json/document.h"

bool filter_check(json_t *filter, error *problem);

/* The filter must have passed its check. */
bool filter_accepts(json_t *filter, const json_t *label);

#endif
