/* A temporary directory for one test's files. It is the working directory during the test. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

/* For a suite's .init and .fini. */
void scratch_enter(void);
void scratch_remove(void);

bool file_exists(const char *path);

/* Returns the size, and puts a zero after the bytes. Fails the test unless all of that fits. */
size_t file_read(const char *path, void *bytes, size_t capacity);

bool file_contains(const char *path, const char *text);
void file_write(const char *path, const char *text);

/* Overwrites `to` in place, as cp does. */
void file_copy(const char *from, const char *to);

#endif
