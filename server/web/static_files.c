#include "server/web/static_files.h"

#include "common/cli/media_type.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The root is resolved each time, because a build or a deployment may replace it. */
static bool resolve_under(const char *root, const char *path, char resolved[PATH_MAX])
{
    char real_root[PATH_MAX];
    if (!realpath(root, real_root) || !realpath(path, resolved))
        return false;
    size_t length = strcmp(real_root, "/") == 0 ? 0 : strlen(real_root);
    return strncmp(resolved, real_root, length) == 0 &&
           (!resolved[length] || resolved[length] == '/') && !strstr(resolved + length, "/.");
}

bool static_file_is_exposed(const char *root, const char *file_path)
{
    char resolved[PATH_MAX], for_name[PATH_MAX], for_parent[PATH_MAX];
    if (access(file_path, F_OK) == 0)
        return resolve_under(root, file_path, resolved);
    snprintf(for_name, sizeof for_name, "%s", file_path);
    snprintf(for_parent, sizeof for_parent, "%s", file_path);
    return basename(for_name)[0] != '.' && resolve_under(root, dirname(for_parent), resolved);
}

static_result static_file_open(const char *root, const char *path, static_file *file)
{
    bool is_index = path[strlen(path) - 1] == '/';
    char joined[PATH_MAX], resolved[PATH_MAX];
    int length =
        snprintf(joined, sizeof joined, "%s%s%s", root, path, is_index ? "index.html" : "");
    if (length >= PATH_MAX || strstr(path, "/.") || !resolve_under(root, joined, resolved))
        return STATIC_MISSING;

    /* Without O_NONBLOCK, opening a named pipe would wait for ever. */
    int opened = open(resolved, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (opened < 0)
        return STATIC_MISSING;
    struct stat status = { 0 };
    if (fstat(opened, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(opened);
        return S_ISDIR(status.st_mode) && !is_index ? STATIC_NEEDS_SLASH : STATIC_MISSING;
    }
    *file = (static_file){ opened, (uint64_t)status.st_size, .media_type = media_type_of(joined) };
    /* The time of the last change, since some builds give every file one time of modification. */
    snprintf(file->etag, sizeof file->etag, "\"%" PRIx64 "-%" PRIx64 "-%" PRIx64 "\"", file->size,
             (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec);
    return STATIC_FOUND;
}
