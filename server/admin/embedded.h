/* The files that the admin port serves: the explorer's, and the API's description. */
#ifndef SERVER_ADMIN_EMBEDDED_H
#define SERVER_ADMIN_EMBEDDED_H

#include <stddef.h>
#include <stdint.h>

typedef struct embedded_file {
    const char *path; /* in a URL */
    const char *content_type;
    size_t size;
    const uint8_t *bytes;
} embedded_file;

/* Ended by one without a path. Embed.cmake writes it. */
extern const embedded_file embedded_files[];

#endif
