/* Finds the file that a URL's path names under a root folder. It may wait for the disk. */
#ifndef SERVER_WEB_STATIC_FILES_H
#define SERVER_WEB_STATIC_FILES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct static_file {
    int descriptor; /* the caller closes it */
    uint64_t size;
    const char *media_type;
    char etag[64]; /* with its quotes */
} static_file;

typedef enum static_result {
    STATIC_FOUND,
    STATIC_NEEDS_SLASH, /* it is a folder */
    STATIC_MISSING,     /* or not served: a name with a dot first, or a link out of the root */
} static_result;

/* `path` is decoded, and starts with a slash. If it ends with one, it names that folder's
 * index.html. */
static_result static_file_open(const char *root, const char *path, static_file *file);

/* Whether static_file_open could give out this file, or the files in this folder. It need not
 * exist yet. */
bool static_file_is_exposed(const char *root, const char *file_path);

#endif
