/* The Content-Type of a file, from its extension. */
#ifndef COMMON_CLI_MEDIA_TYPE_H
#define COMMON_CLI_MEDIA_TYPE_H

const char *media_type_of(const char *path);

#endif
