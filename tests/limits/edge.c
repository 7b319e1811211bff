#include "tests/limits/edge.h"

#include <stdio.h>
#include <tickwire/schema.h>

enum { MAX_COUNT = 8192 };

const char *text_of_length(uint32_t count)
{
    static char text[1 << 17];
    cr_assert_lt(count, sizeof text);
    text[count] = '\0';
    return memset(text, 'x', count);
}

const char *name_for(uint32_t number)
{
    static char names[MAX_COUNT][12];
    cr_assert_lt(number, MAX_COUNT);
    snprintf(names[number], sizeof names[number], "n%u", number);
    return names[number];
}

tw_component *byte_component(uint32_t number, uint32_t size)
{
    typedef struct Bytes {
        uint8_t bytes[1];
    } Bytes;
    static tw_field fields[MAX_COUNT][1];
    static tw_component components[MAX_COUNT];
    const char *name = name_for(number);
    fields[number][0] = (tw_field){ TW_FIELD(Bytes, bytes) };
    fields[number][0].size = size;
    components[number] = (tw_component){ TW_COMPONENT(Bytes, fields[number]), .sync = TW_SYNC_ALL };
    components[number].name = name;
    components[number].size = size;
    return &components[number];
}
