/* The files that a game is loaded from, held in memory. Each is read from disk once, so the same
 * code can be loaded again, even in another process, whatever has been written to the disk since.
 */
#ifndef SERVER_LOADER_GAME_FILES_H
#define SERVER_LOADER_GAME_FILES_H

#include "common/base/array.h"
#include "common/base/error.h"

typedef struct game_file {
    char *path;
    char *bytes; /* with a NUL after them; NULL for a file that was looked for and is missing */
    size_t size;
} game_file;

/* Zero is empty. */
typedef struct game_files {
    ARRAY(game_file) all;
    bool complete; /* no other file is read from disk, so any thread may call game_files_read */
} game_files;

/* NULL and errno if the file cannot be read: ENOENT if it is missing, and EFBIG if it is too large.
 * The result lasts until another file is added. */
const game_file *game_files_read(game_files *self, const char *path, size_t max_size);

/* Copies a file that was read elsewhere. `bytes` may be NULL. False when memory runs out. */
bool game_files_add(game_files *self, const char *path, const void *bytes, size_t size);

/* Makes `self` complete, with the same files as `from`, but with other text in one of them. */
bool game_files_copy_edited(game_files *self, const game_files *from, const game_file *edited,
                            const char *text);

/* Replaces the file on the disk, at once and durably, unless it differs from `old` there. */
bool game_file_replace(const game_file *old, const game_file *fresh, error *problem);

/* Tells one build of a game from another. */
uint64_t game_files_hash(const game_files *self);

void game_files_free(game_files *self);

#endif
