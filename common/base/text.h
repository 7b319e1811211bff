/* Validates and sanitises untrusted UTF-8 text. */
#ifndef COMMON_BASE_TEXT_H
#define COMMON_BASE_TEXT_H

#include <stddef.h>

/* The length of the longest prefix of `size` bytes that is well-formed UTF-8 without a NUL. */
size_t text_valid_length(const char *text, size_t size);

/* Copies as many whole characters as fit, with '?' for each control character or invalid byte. The
 * copy is safe to print on one line of a terminal or a log. */
void text_copy_printable(char *copy, size_t capacity, const char *text, size_t size);

#endif
