/* A text file that tools/cmake/Embed.cmake has built into the program. */
#ifndef COMMON_BASE_EMBEDDED_FILE_H
#define COMMON_BASE_EMBEDDED_FILE_H

typedef struct embedded_file {
    const char *path; /* inside its folder; NULL ends a table */
    const char *text;
} embedded_file;

#endif
