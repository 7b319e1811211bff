/* What a journal asks of the disk for the sake of a save. It stands in for two calls of libc. */
#include "server/journal/write_guard.h"
#include "server/journal/writer.h"
#include "tests/journal/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

TestSuite(disk, .init = scratch_enter, .fini = scratch_remove);

static uint64_t free_bytes = UINT64_C(1) << 40;
static journal_saves flushed_saves;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fstatvfs(int descriptor, struct statvfs *disk)
{
    (void)descriptor;
    *disk = (struct statvfs){ .f_frsize = 1, .f_blocks = 1, .f_bavail = free_bytes };
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int fdatasync(int descriptor)
{
    journal_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    journal_bytes file;
    journal_contents contents;
    if (journal_file_read(AT_FDCWD, &path, &file, &(error){ 0 }) &&
        journal_contents_read(&contents, file, &(error){ 0 }) == CONTENTS_VALID) {
        flushed_saves = contents.saves;
        journal_contents_free(&contents);
    }
    journal_bytes_free(&file);
    return (int)syscall(SYS_fdatasync, descriptor);
}

Test(disk, a_save_is_named_on_the_disk_before_it_is_written)
{
    journal_set *directory = journal_set_open(".", &(error){ 0 });
    journal_writer *writer = journal_writer_create(directory, "red");
    journal_checkpoint checkpoint = { .header.session = "red", .save = { "world", 5 } };
    cr_assert(journal_writer_begin(writer, &checkpoint));
    journal_writer_expect_save(writer, 7);
    cr_assert_eq(flushed_saves.next, 7);
    journal_writer_destroy(writer);
    journal_set_close(directory);
}

Test(disk, a_kept_journal_leaves_room_for_saves)
{
    static const uint8_t world[10000];
    journal_folder folder = { .directory = AT_FDCWD, .session = "red" };
    journal_bytes whole = { world, sizeof world };
    journal_path kept;
    free_bytes = JOURNAL_MIN_RESERVE + 2 * sizeof world;
    cr_assert_not(journal_folder_keep(&folder, "crashed", &whole, 1, &kept, &(error){ 0 }));
    free_bytes += 2 * sizeof world;
    cr_assert(journal_folder_keep(&folder, "crashed", &whole, 1, &kept, &(error){ 0 }));
}

/* Gives it that time of change, and returns its path. */
static journal_path keep_at(int serial, const char *reason, time_t seconds)
{
    journal_folder folder = { .directory = AT_FDCWD };
    snprintf(folder.session, sizeof folder.session, "match-%d", serial);
    journal_path kept;
    cr_assert(
        journal_folder_keep(&folder, reason, &(journal_bytes){ "x", 1 }, 1, &kept, &(error){ 0 }));
    struct timespec times[] = { { .tv_sec = seconds }, { .tv_sec = seconds } };
    cr_assert_eq(utimensat(AT_FDCWD, kept.text, times, 0), 0);
    return kept;
}

Test(disk, only_the_newest_journals_are_kept_for_each_reason)
{
    journal_path other = keep_at(0, "damaged", 1), renamed = keep_at(0, "crashed.mine", 1);
    journal_path kept[JOURNAL_MAX_KEPT + 3];
    for (int i = 0; i < (int)COUNT_OF(kept); i++)
        kept[i] = keep_at(99 - i, "crashed", 100 + i);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        cr_expect_eq(file_exists(kept[i].text), i >= 3, "%s", kept[i].text);
    cr_assert(file_exists(other.text) && file_exists(renamed.text));
}

Test(write_guard, a_bus_error_in_another_mapping_still_ends_the_process, .signal = SIGBUS)
{
    signal(SIGBUS, SIG_DFL);
    write_guard_install();
    char guarded[1];
    volatile char *past_end =
        mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, memfd_create("empty", 0), 0);
    write_guard_begin(guarded, sizeof guarded);
    *past_end = 1;
}
