#include "server/journal/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER ".journal"
#define CRASH_NOTE FOLDER "/crash"

/* Far above any that is reached by counting, so that adding to one cannot overflow. */
#define MAX_SERIAL (UINT64_C(1) << 62)

/* Safe in a signal handler. */
static journal_path path_with(const journal_folder *self, const char *suffix)
{
    journal_path path;
    size_t length = strlen(self->session);
    memcpy(path.text, self->session, length);
    memcpy(path.text + length, suffix, strlen(suffix) + 1);
    return path;
}

journal_path journal_folder_path(const journal_folder *self)
{
    return path_with(self, FOLDER);
}

journal_path journal_folder_file(const journal_folder *self, uint64_t serial)
{
    journal_path path;
    snprintf(path.text, sizeof path.text, "%s" FOLDER "/%" PRIu64, self->session, serial);
    return path;
}

/* Listing. */

static DIR *open_listing(int directory, const char *path)
{
    int descriptor = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing && descriptor >= 0)
        close(descriptor);
    return listing;
}

/* Zero for any other name. */
static uint64_t serial_of(const char *name)
{
    char *end = NULL;
    uint64_t serial = *name >= '1' && *name <= '9' ? strtoull(name, &end, 10) : 0;
    return serial && !*end && serial < MAX_SERIAL ? serial : 0;
}

typedef struct serial_range {
    uint64_t oldest, newest;
} serial_range;

static serial_range serials_below(const journal_folder *self, uint64_t limit)
{
    serial_range found = { 0 };
    DIR *listing = open_listing(self->directory, journal_folder_path(self).text);
    for (const struct dirent *file; listing && (file = readdir(listing));) {
        uint64_t serial = serial_of(file->d_name);
        if (!serial || serial >= limit)
            continue;
        found.oldest = found.oldest && found.oldest < serial ? found.oldest : serial;
        found.newest = found.newest > serial ? found.newest : serial;
    }
    if (listing)
        closedir(listing);
    return found;
}

uint64_t journal_folder_newest(const journal_folder *self, uint64_t limit)
{
    return serials_below(self, limit).newest;
}

bool journal_folder_list(int directory, void (*found)(void *context, const char *session),
                         void *context, error *problem)
{
    DIR *listing = open_listing(directory, ".");
    if (!listing)
        return journal_fail_to(problem, "list", &(journal_path){ "the state directory" });
    for (const struct dirent *file; (file = readdir(listing));) {
        const char *suffix = strrchr(file->d_name, '.');
        char session[TW_MAX_NAME + 1];
        if (!suffix || strcmp(suffix, FOLDER) != 0 || suffix - file->d_name > TW_MAX_NAME)
            continue;
        snprintf(session, sizeof session, "%.*s", (int)(suffix - file->d_name), file->d_name);
        found(context, session);
    }
    closedir(listing);
    return true;
}

/* Removing. */

void journal_folder_remove_older(const journal_folder *self, uint64_t limit)
{
    for (uint64_t serial; (serial = serials_below(self, limit).oldest);)
        if (unlinkat(self->directory, journal_folder_file(self, serial).text, 0) != 0 &&
            errno != ENOENT)
            return;
}

void journal_folder_remove(const journal_folder *self)
{
    journal_folder_remove_older(self, UINT64_MAX);
    crash_note_remove(self);
    unlinkat(self->directory, journal_folder_path(self).text, AT_REMOVEDIR);
}

/* Of the other files that have the same suffix as `newest`: counts them, and finds the oldest. */
static uint32_t find_oldest_kept(int directory, const journal_path *newest, journal_path *oldest)
{
    uint32_t count = 0;
    time_t oldest_time = 0;
    DIR *listing = open_listing(directory, ".");
    for (const struct dirent *file; listing && (file = readdir(listing));) {
        const char *name = file->d_name, *suffix = strrchr(name, '.');
        struct stat status;
        if (!suffix || strcmp(suffix, strrchr(newest->text, '.')) != 0 ||
            strcmp(name, newest->text) == 0 || strlen(name) >= sizeof oldest->text ||
            fstatat(directory, name, &status, 0) != 0)
            continue;
        if (!count++ || status.st_mtime < oldest_time) {
            oldest_time = status.st_mtime;
            memcpy(oldest->text, name, strlen(name) + 1);
        }
    }
    if (listing)
        closedir(listing);
    return count;
}

static void remove_oldest_kept(int directory, const journal_path *newest)
{
    journal_path oldest;
    while (find_oldest_kept(directory, newest, &oldest) >= JOURNAL_MAX_KEPT &&
           (unlinkat(directory, oldest.text, 0) == 0 || errno == ENOENT))
        continue;
}

/* Writing. */

static bool write_all(int descriptor, journal_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t size = write(descriptor, (const uint8_t *)bytes.data + done, bytes.size - done);
        if (size < 0 && errno != EINTR)
            return false;
        done += size > 0 ? (size_t)size : 0;
    }
    return true;
}

/* Safe in a signal handler. A failure leaves errno. */
static bool write_file(int directory, const journal_path *path, const journal_bytes *parts,
                       size_t count)
{
    int descriptor = openat(directory, path->text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bool is_written = descriptor >= 0;
    for (size_t i = 0; is_written && i < count; i++)
        is_written = write_all(descriptor, parts[i]);
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
    return is_written;
}

bool journal_folder_keep(const journal_folder *self, const char *reason, const journal_bytes *parts,
                         size_t count, journal_path *kept, error *problem)
{
    snprintf(kept->text, sizeof kept->text, "%s" FOLDER "-%s", self->session, reason);
    remove_oldest_kept(self->directory, kept);
    /* With room for two saves, which are no larger than its checkpoint. */
    uint64_t needed = JOURNAL_MIN_RESERVE + 3 * (uint64_t)journal_record_size(parts, count);
    if (!journal_disk_has(self->directory, needed))
        return error_fail(problem, "the disk is nearly full");
    if (write_file(self->directory, kept, parts, count))
        return true;
    journal_fail_to(problem, "write", kept);
    unlinkat(self->directory, kept->text, 0);
    return false;
}

/* A crash note is a byte each for its version and `is_failure`, the player's id padded with zeros,
 * and the step. */

enum { NOTE_VERSION = 1, NOTE_FAILURE_AT = 1, NOTE_PLAYER_AT = 2, NOTE_STEP_AT = 129 };

_Static_assert(NOTE_STEP_AT - NOTE_PLAYER_AT == TW_MAX_PLAYER_ID,
               "a longer id needs a new version");

void crash_note_write(const journal_folder *folder, const crash_note *note)
{
    uint8_t head[NOTE_STEP_AT] = { NOTE_VERSION, note->is_failure };
    memcpy(head + NOTE_PLAYER_AT, note->player, strnlen(note->player, TW_MAX_PLAYER_ID));
    journal_path path = path_with(folder, CRASH_NOTE);
    write_file(folder->directory, &path, (journal_bytes[]){ { head, sizeof head }, note->step }, 2);
}

bool crash_note_read(const journal_folder *folder, crash_note *note, journal_bytes *file)
{
    *note = (crash_note){ 0 };
    journal_path path = path_with(folder, CRASH_NOTE);
    if (!journal_file_read(folder->directory, &path, file, &(error){ 0 }))
        return false;
    /* One that is cut short, or of another version, still says that there was a crash. */
    const uint8_t *bytes = file->data;
    if (file->size >= NOTE_STEP_AT && bytes[0] == NOTE_VERSION) {
        note->is_failure = bytes[NOTE_FAILURE_AT];
        memcpy(note->player, bytes + NOTE_PLAYER_AT, TW_MAX_PLAYER_ID);
        note->step = (journal_bytes){ bytes + NOTE_STEP_AT, file->size - NOTE_STEP_AT };
    }
    return true;
}

void crash_note_remove(const journal_folder *folder)
{
    unlinkat(folder->directory, path_with(folder, CRASH_NOTE).text, 0);
}
