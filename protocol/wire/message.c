#include "protocol/wire/message.h"

#include <string.h>

static void append_reserved(message_batch *bag, const void *data, size_t size)
{
    if (size)
        memcpy(bag->bytes.items + bag->bytes.count, data, size);
    bag->bytes.count += (uint32_t)size;
}

bool message_batch_add(message_batch *bag, const message *item)
{
    if (!array_reserve(&bag->bytes, bag->bytes.count + sizeof *item + item->size))
        return false;
    append_reserved(bag, item, sizeof *item);
    append_reserved(bag, item->data, item->size);
    return true;
}

bool message_batch_move(message_batch *to, message_batch *from)
{
    if (!array_reserve(&to->bytes, (size_t)to->bytes.count + from->bytes.count))
        return false;
    append_reserved(to, from->bytes.items, from->bytes.count);
    message_batch_clear(from);
    return true;
}

bool message_batch_next(const message_batch *bag, size_t *cursor, message *item)
{
    if (*cursor >= bag->bytes.count)
        return false;
    memcpy(item, bag->bytes.items + *cursor, sizeof *item);
    item->data = bag->bytes.items + *cursor + sizeof *item;
    *cursor += sizeof *item + item->size;
    return true;
}

void message_batch_clear(message_batch *bag)
{
    bag->bytes.count = 0;
}

void message_batch_free(message_batch *bag)
{
    array_free(&bag->bytes);
}
