/* Reads an INI file, in the syntax that docs/hosting.md gives. INI libraries differ, by version and
 * by build, in where a line and a value end, and they skip what they do not understand. */
#ifndef COMMON_CLI_INI_H
#define COMMON_CLI_INI_H

#include "common/base/error.h"

enum { INI_MAX_BYTES = 1 << 20 };

/* The texts are valid until the handler returns. */
typedef struct ini_entry {
    int line;
    const char *section; /* empty before the first */
    const char *key;
    const char *value; /* without its quotes */
} ini_entry;

typedef bool ini_handler(void *context, const ini_entry *entry, error *problem);

/* Stops at the first failure, its own or the handler's. `line` is then where that happened, or zero
 * if the file could not be read. */
bool ini_read(const char *path, ini_handler *handler, void *context, int *line, error *problem);

#endif
