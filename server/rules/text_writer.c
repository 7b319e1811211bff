#include "server/rules/text_writer.h"

#include <string.h>

void text_write_bytes(text_writer *self, const char *text, size_t size)
{
    self->out_of_memory |= !array_reserve(&self->text, self->text.count + size + 1);
    if (self->out_of_memory)
        return;
    memcpy(self->text.items + self->text.count, text, size);
    self->text.count += (uint32_t)size;
    self->text.items[self->text.count] = '\0';
}

void text_write(text_writer *self, const char *text)
{
    text_write_bytes(self, text, strlen(text));
}

void text_write_line_end(text_writer *self)
{
    text_write(self, "\n");
    for (uint32_t i = 0; i < self->indent; i++)
        text_write(self, "    ");
}
