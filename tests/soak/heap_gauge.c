/* When preloaded into a program, counts the blocks and bytes that it has allocated and not freed.
 * Unlike resident memory, the counts exclude the allocator's own reserves. They are two signed
 * 64-bit numbers in the file that HEAP_GAUGE names. Only their differences are meaningful. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *block) __asm__("__libc_free");

static struct {
    _Atomic int64_t blocks, bytes;
} * gauge;

__attribute__((constructor)) static void open_gauge(void)
{
    const char *path = getenv("HEAP_GAUGE");
    int file = path ? open(path, O_RDWR | O_CREAT | O_TRUNC, 0600) : -1;
    if (file < 0 || ftruncate(file, sizeof *gauge) != 0)
        abort();
    gauge = mmap(NULL, sizeof *gauge, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    unsetenv("LD_PRELOAD"); /* or the child of a dry run would count in the same file */
}

static void *count(void *block, int64_t sign)
{
    if (gauge && block) {
        gauge->blocks += sign;
        gauge->bytes += sign * (int64_t)malloc_usable_size(block);
    }
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t size)
{
    return count(real_malloc(size), 1);
}

void *calloc(size_t number, size_t size)
{
    return count(real_calloc(number, size), 1);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return count(real_memalign(alignment, size), 1);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size)
{
    void *moved = real_realloc(count(block, -1), size);
    count(moved || !size ? moved : block, 1);
    return moved;
}

void free(void *block)
{
    real_free(count(block, -1));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
