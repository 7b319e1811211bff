/* Reads the secret that a daemon shares with the backend that issues its tickets. */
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

/* In a UTF-8 text file, the secret is the only line, trimmed of white space. In any other file it
 * is every byte. An error message names the file and never quotes its contents. */
bool ticket_secret_read(ticket_secret *self, const char *path, error *problem);

#endif
