/* The secret that a daemon shares with whoever issues its tickets. */
#ifndef COMMON_TICKETS_SECRET_H
#define COMMON_TICKETS_SECRET_H

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { TICKET_MIN_SECRET = 32, TICKET_MAX_SECRET = 1024 };

typedef struct ticket_secret {
    size_t size;
    uint8_t bytes[TICKET_MAX_SECRET];
} ticket_secret;

/* Of a file of UTF-8 text, its one line without the white space around it. Of any other file, every
 * byte. A message names the file, and never quotes it. */
bool ticket_secret_read(ticket_secret *self, const char *path, error *problem);

#endif
