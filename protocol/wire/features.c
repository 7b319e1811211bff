#include "protocol/wire/features.h"

#include <assert.h>

static const char *const names[] = {
    [FEATURE_IDLE] = "idle",
    [FEATURE_LISTS] = "lists",
    [FEATURE_REQUESTS] = "requests",
    [FEATURE_PAYLOADS] = "payloads",
    [FEATURE_ADAPTIVE_CODING] = "adaptive_coding",
    [FEATURE_TRANSFERS] = "transfers",
    [FEATURE_COUNT] = NULL,
};

void features_put(control_writer *writer, feature_set set)
{
    assert(!(set & ~FEATURES_ALL));
    if (!set)
        return;
    uint32_t count = 0;
    for (feature_set rest = set; rest; rest &= rest - 1)
        count++;
    control_put_text(writer, "features");
    msgpack_pack_array(&writer->packer, count);
    for (wire_feature feature = 0; names[feature]; feature++)
        if (features_have(set, feature))
            control_put_text(writer, names[feature]);
}

feature_set features_get(const msgpack_object *map)
{
    const msgpack_object *list = control_find(map, "features", MSGPACK_OBJECT_ARRAY);
    feature_set set = 0;
    for (uint32_t i = 0; list && i < list->via.array.size; i++)
        for (wire_feature feature = 0; names[feature]; feature++)
            if (control_text_equals(&list->via.array.ptr[i], names[feature]))
                set |= FEATURE_BIT(feature);
    return set;
}
