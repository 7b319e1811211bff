#include "protocol/wire/redirect.h"

void redirect_write(control_writer *writer, const redirect *contents)
{
    control_begin(writer, "redirect", 3);
    control_put_text_entry(writer, "address", contents->address);
    control_put_bytes_entry(writer, "pass", contents->ticket, contents->ticket_size);
    control_put_bytes_entry(writer, "key", contents->key, sizeof contents->key);
}

bool redirect_read(const control_message *parsed, redirect *contents)
{
    contents->ticket_size =
        control_get_bytes(parsed, "pass", contents->ticket, sizeof contents->ticket);
    return contents->ticket_size && contents->ticket_size <= sizeof contents->ticket &&
           control_get_bytes(parsed, "key", contents->key, sizeof contents->key) ==
               sizeof contents->key &&
           control_get_text(&parsed->root, "address", contents->address, sizeof contents->address);
}
