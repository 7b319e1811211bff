/* Reads and writes a rules file. docs/rules.md describes it. */
#ifndef SERVER_RULES_RULES_FILE_H
#define SERVER_RULES_RULES_FILE_H

#include "common/base/error.h"

#include <jansson.h>

enum { RULES_FORMAT = 1, RULES_MAX_BYTES = 1 << 20 };

/* An object whose keys have been checked, but not its blocks. The caller releases it. */
json_t *rules_file_read(const char *text, size_t size, error *problem);

/* The file with other rules, and one action to a line. The caller frees it. */
char *rules_file_write(json_t *file, json_t *rules, error *problem);

#endif
