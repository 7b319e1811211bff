#include "protocol/wire/mailbag.h"

#include <string.h>

static void append_reserved(mailbag *bag, const void *data, size_t size)
{
    if (size)
        memcpy(bag->bytes.items + bag->bytes.count, data, size);
    bag->bytes.count += (uint32_t)size;
}

bool mailbag_post(mailbag *bag, const letter *item)
{
    if (!array_reserve(&bag->bytes, bag->bytes.count + sizeof *item + item->size))
        return false;
    append_reserved(bag, item, sizeof *item);
    append_reserved(bag, item->data, item->size);
    return true;
}

bool mailbag_pour(mailbag *to, mailbag *from)
{
    if (!array_reserve(&to->bytes, (size_t)to->bytes.count + from->bytes.count))
        return false;
    append_reserved(to, from->bytes.items, from->bytes.count);
    mailbag_clear(from);
    return true;
}

bool mailbag_next(const mailbag *bag, size_t *cursor, letter *item)
{
    if (*cursor >= bag->bytes.count)
        return false;
    memcpy(item, bag->bytes.items + *cursor, sizeof *item);
    item->data = bag->bytes.items + *cursor + sizeof *item;
    *cursor += sizeof *item + item->size;
    return true;
}

void mailbag_clear(mailbag *bag)
{
    bag->bytes.count = 0;
}

void mailbag_free(mailbag *bag)
{
    array_free(&bag->bytes);
}
