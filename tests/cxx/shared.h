/* Descriptions in a header, which a file of C and one of C++ both include. */
#ifndef TESTS_CXX_SHARED_H
#define TESTS_CXX_SHARED_H

#include <tickwire/client.h>
#include <tickwire/game.h>

typedef struct Position {
    float x, y;
} Position;

typedef struct Count {
    uint32_t n;
    float shares[2];
    uint8_t share_count;
} Count;

static const tw_field position_fields[] = { { TW_FIELD(Position, x) }, { TW_FIELD(Position, y) } };
TW_SHARED const tw_component Position_component = { TW_COMPONENT(Position, position_fields),
                                                    .sync = TW_SYNC_ALL, .rewound = true };

static const tw_field count_fields[] = { { TW_FIELD(Count, n) },
                                         { TW_FIELD(Count, shares), .precision = 0.1,
                                           TW_COUNTED_BY(Count, share_count) } };
TW_SHARED const tw_component Count_component = { TW_COMPONENT(Count, count_fields) };
TW_SHARED const tw_component Ball_component = { TW_TAG(Ball) };
TW_SHARED const tw_relation Chases = { TW_RELATION(Chases) };

#ifdef __cplusplus
extern "C" {
#endif
bool ask_from_cxx(tw_client *client, uint32_t n);
#ifdef __cplusplus
}
#endif

#endif
