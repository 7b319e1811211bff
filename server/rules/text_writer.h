/* A growing text whose lines are indented. */
#ifndef SERVER_RULES_TEXT_WRITER_H
#define SERVER_RULES_TEXT_WRITER_H

#include "common/base/array.h"

/* Zero is empty. */
typedef struct text_writer {
    ARRAY(char) text; /* followed by a NUL */
    uint32_t indent;
    bool out_of_memory;
} text_writer;

void text_write_bytes(text_writer *self, const char *text, size_t size);
void text_write(text_writer *self, const char *text);
void text_write_line_end(text_writer *self); /* and the next line's indent */

#endif
