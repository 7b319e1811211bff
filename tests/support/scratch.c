#define _GNU_SOURCE
#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = P_tmpdir "/tickwire-test-XXXXXX";

void scratch_enter(void)
{
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

size_t file_read(const char *path, void *bytes, size_t capacity)
{
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot read %s", path);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    cr_assert_lt(size, capacity, "%s is too large", path);
    ((char *)bytes)[size] = '\0';
    return size;
}

bool file_contains(const char *path, const char *text)
{
    static char bytes[4 << 20];
    return memmem(bytes, file_read(path, bytes, sizeof bytes), text, strlen(text)) != NULL;
}

void file_write(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

void file_copy(const char *from, const char *to)
{
    FILE *source = fopen(from, "rb"), *copy = fopen(to, "wb");
    cr_assert(source && copy, "cannot copy %s to %s", from, to);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, source));)
        cr_assert_eq(fwrite(block, 1, size, copy), size);
    fclose(source);
    fclose(copy);
}
