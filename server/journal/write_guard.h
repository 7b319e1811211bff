/* Makes a failed write to a file's mapping an error, where it would be SIGBUS. That happens on a
 * disk error, if the file is truncated, or on a full disk that copies on write, such as Btrfs. */
#ifndef SERVER_JOURNAL_WRITE_GUARD_H
#define SERVER_JOURNAL_WRITE_GUARD_H

#include <stdbool.h>
#include <stddef.h>

/* Call it after any other handler of SIGBUS is set. That one still gets all other faults. */
void write_guard_install(void);

/* Put these around one thread's writes to the mapping. If the second is false, the mapping has been
 * replaced by plain memory, and must be given up. */
void write_guard_begin(void *mapping, size_t size);
bool write_guard_end(void);

#endif
