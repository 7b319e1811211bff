#include "server/loader/game_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool game_files_add(game_files *self, const char *path, const void *bytes, size_t size)
{
    game_file file = { strdup(path), bytes ? calloc(1, size + 1) : NULL, size };
    if (file.bytes)
        memcpy(file.bytes, bytes, size);
    if (file.path && (file.bytes || !bytes) && array_push(&self->all, file))
        return true;
    free(file.path);
    free(file.bytes);
    return false;
}

/* Returns zero, or the cause of a failure as an errno. */
static int add_from_disk(game_files *self, const char *path, size_t max_size)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream && errno != ENOENT)
        return errno;
    ARRAY(char) bytes = { 0 };
    int failure = 0;
    while (stream && !failure && !feof(stream)) {
        if (!array_reserve(&bytes, (size_t)bytes.count + BUFSIZ)) {
            failure = ENOMEM;
            break;
        }
        bytes.count += (uint32_t)fread(bytes.items + bytes.count, 1, BUFSIZ, stream);
        failure = ferror(stream) ? errno : bytes.count > max_size ? EFBIG : 0;
    }
    if (stream)
        fclose(stream);
    if (!failure && !game_files_add(self, path, bytes.items, bytes.count))
        failure = ENOMEM;
    array_free(&bytes);
    return failure;
}

const game_file *game_files_read(game_files *self, const char *path, size_t max_size)
{
    uint32_t at = 0;
    while (at < self->all.count && strcmp(self->all.items[at].path, path) != 0)
        at++;
    int failure =
        at == self->all.count && !self->complete ? add_from_disk(self, path, max_size) : 0;
    if (at < self->all.count && self->all.items[at].bytes)
        return &self->all.items[at];
    errno = failure ? failure : ENOENT;
    return NULL;
}

bool game_files_copy_edited(game_files *self, const game_files *from, const game_file *edited,
                            const char *text)
{
    bool copied = true;
    for (uint32_t i = 0; copied && i < from->all.count; i++) {
        const game_file *file = &from->all.items[i];
        copied = file == edited ? game_files_add(self, file->path, text, strlen(text))
                                : game_files_add(self, file->path, file->bytes, file->size);
    }
    self->complete = true;
    return copied;
}

static bool is_unchanged_on_disk(const game_file *file)
{
    game_files now = { 0 };
    const game_file *found = game_files_read(&now, file->path, file->size);
    bool is_same =
        found && found->size == file->size && memcmp(found->bytes, file->bytes, file->size) == 0;
    game_files_free(&now);
    return is_same;
}

/* A symbolic link stays one, and the file keeps its permissions. */
bool game_file_replace(const game_file *old, const game_file *fresh, error *problem)
{
    char target[PATH_MAX], partial[PATH_MAX + sizeof ".XXXXXX"];
    struct stat status;
    if (!is_unchanged_on_disk(old) || !realpath(old->path, target) || stat(target, &status) != 0)
        return error_fail(problem, "%.150s has changed on the disk, so reload the game first",
                          old->path);
    if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
        return error_fail(problem, "%.150s is read-only", old->path);
    snprintf(partial, sizeof partial, "%s.XXXXXX", target);
    int file = mkostemp(partial, O_CLOEXEC);
    errno = file < 0 ? errno : ENOSPC; /* which a short write does not set */
    bool replaced = file >= 0 && write(file, fresh->bytes, fresh->size) == (ssize_t)fresh->size &&
                    fchmod(file, status.st_mode) == 0 && fsync(file) == 0 &&
                    rename(partial, target) == 0;
    if (!replaced)
        error_set(problem, "cannot write %.150s: %s", old->path, strerror(errno));
    if (file >= 0 && !replaced)
        unlink(partial);
    if (file >= 0)
        close(file);
    return replaced;
}

uint64_t game_files_hash(const game_files *self)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < self->all.count; i++) {
        const game_file *file = &self->all.items[i];
        uint8_t key[crypto_shorthash_KEYBYTES] = { 0 };
        memcpy(key, &hash, sizeof hash);
        if (file->bytes)
            crypto_shorthash((uint8_t *)&hash, (const uint8_t *)file->bytes, file->size, key);
    }
    return hash;
}

void game_files_free(game_files *self)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        free(self->all.items[i].path);
        free(self->all.items[i].bytes);
    }
    array_free(&self->all);
    self->complete = false;
}
