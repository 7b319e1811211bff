/* Leaves the long runs of zeros out of a struct, so that a list takes only the space of its
 * elements. docs/formats.md gives the format. */
#ifndef SERVER_SAVES_ZERO_RUNS_H
#define SERVER_SAVES_ZERO_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most that `size` bytes can take. */
size_t zero_runs_bound(size_t size);

/* Returns how many bytes it wrote. Results may be joined, and then unpack to the joined structs. */
size_t zero_runs_pack(uint8_t *packed, const char *bytes, size_t size);

/* Fills zeroed `bytes`, or only checks if that is NULL. False unless the runs make exactly `size`.
 */
bool zero_runs_unpack(char *bytes, size_t size, const uint8_t *packed, size_t packed_size);

#endif
