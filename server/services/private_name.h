/* A name for a session that nobody can guess, so that the session is private. */
#ifndef SERVER_SERVICES_PRIVATE_NAME_H
#define SERVER_SERVICES_PRIVATE_NAME_H

#include <sodium.h>

enum { PRIVATE_NAME_BYTES = 12 };

typedef struct private_name {
    char text[2 * PRIVATE_NAME_BYTES + 1];
} private_name;

static inline private_name private_name_make(void)
{
    private_name made;
    uint8_t random[PRIVATE_NAME_BYTES];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(made.text, sizeof made.text, random, sizeof random);
    return made;
}

#endif
