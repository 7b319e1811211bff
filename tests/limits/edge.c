#include "tests/limits/edge.h"

#include <stdio.h>
#include <tickwire/schema.h>

enum { MOST = 8192 };

const char *messages(uint32_t count)
{
    static char text[1 << 17];
    cr_assert_lt(count, sizeof text);
    text[count] = '\0';
    return memset(text, 'x', count);
}

const char *name_for(uint32_t number)
{
    static char names[MOST][12];
    cr_assert_lt(number, MOST);
    snprintf(names[number], sizeof names[number], "n%u", number);
    return names[number];
}

tw_component *slab(uint32_t number, uint32_t size)
{
    typedef struct Slab {
        uint8_t bytes[1];
    } Slab;
    static tw_field fields[MOST][1];
    static tw_component components[MOST];
    const char *name = name_for(number);
    fields[number][0] = (tw_field){ TW_FIELD(Slab, bytes) };
    fields[number][0].size = size;
    components[number] = (tw_component){ TW_COMPONENT(Slab, fields[number]), .sync = TW_SYNC_ALL };
    components[number].name = name;
    components[number].size = size;
    return &components[number];
}
