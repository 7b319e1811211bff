/* Reads the records of a file that may still be growing. It keeps them all in memory. */
#ifndef SERVER_JOURNAL_TAIL_H
#define SERVER_JOURNAL_TAIL_H

#include "common/base/bytes.h"
#include "server/journal/record.h"

typedef struct journal_tail {
    int descriptor;
    byte_array bytes; /* from the start of the file; they move as more is read */
    journal_reader reader;
} journal_tail;

/* Close it whether this fails or not. */
bool journal_tail_open(journal_tail *self, const char *path, error *problem);
void journal_tail_close(journal_tail *self);

/* After any status but JOURNAL_RECORD, a later call looks at the file again. What cannot be read,
 * or does not fit in memory, counts as damaged. */
journal_status journal_tail_next(journal_tail *self, journal_record *record);

#endif
