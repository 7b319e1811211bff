#include "server/saves/zero_runs.h"

#include <string.h>

/* Bytes are examined a word at a time, and a word of zeros pays for the header that it causes. */
enum { WORD = sizeof(uint64_t), MAX_RUN = UINT16_MAX / WORD * WORD };

typedef struct run_header {
    uint16_t kept, zeros;
} run_header;

size_t zero_runs_bound(size_t size)
{
    return size + (size / MAX_RUN + 2) * sizeof(run_header);
}

/* The length of the run of words that are all zero, or all not. The last word may be short. */
static size_t measure(const char *bytes, size_t size, bool of_zeros)
{
    size_t length = 0, end = size < MAX_RUN ? size : MAX_RUN;
    for (uint64_t word; length + WORD <= end; length += WORD) {
        memcpy(&word, bytes + length, WORD);
        if ((word == 0) != of_zeros)
            return length;
    }
    uint64_t last = 0;
    memcpy(&last, bytes + length, end - length);
    return (last == 0) == of_zeros ? end : length;
}

size_t zero_runs_pack(uint8_t *packed, const char *bytes, size_t size)
{
    size_t written = 0;
    for (size_t at = 0; at < size;) {
        run_header run = { .kept = (uint16_t)measure(bytes + at, size - at, false) };
        memcpy(packed + written + sizeof run, bytes + at, run.kept);
        at += run.kept;
        run.zeros = (uint16_t)measure(bytes + at, size - at, true);
        at += run.zeros;
        memcpy(packed + written, &run, sizeof run);
        written += sizeof run + run.kept;
    }
    return written;
}

bool zero_runs_unpack(char *bytes, size_t size, const uint8_t *packed, size_t packed_size)
{
    size_t read = 0, at = 0;
    for (run_header run; packed_size - read >= sizeof run; at += (size_t)run.kept + run.zeros) {
        memcpy(&run, packed + read, sizeof run);
        read += sizeof run;
        if (run.kept > packed_size - read || (size_t)run.kept + run.zeros > size - at)
            return false;
        if (bytes)
            memcpy(bytes + at, packed + read, run.kept);
        read += run.kept;
    }
    return read == packed_size && at == size;
}
