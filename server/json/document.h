/* Whole JSON texts, as a game reads and writes them. */
#ifndef SERVER_JSON_DOCUMENT_H
#define SERVER_JSON_DOCUMENT_H

#include "common/base/error.h"

#include <jansson.h>

enum { DOCUMENT_MAX_DEPTH = 64 };

/* Any value, after an optional byte order mark. The caller releases it. */
json_t *document_read(const char *text, size_t size, error *problem);

/* Compact, with no more digits than its numbers need. The caller frees it. NULL for no value. */
char *document_write(json_t *value, size_t flags);

#endif
