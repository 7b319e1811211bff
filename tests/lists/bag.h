/* A bag of items, and a session in which it is a component, an event and the input at once.
 * Criterion runs each test in its own process, so globals are safe. */
#ifndef TESTS_LISTS_BAG_H
#define TESTS_LISTS_BAG_H

#include "tests/sim/rig.h"
#include "tests/support/await.h"

/* Describes a struct under any name, as another version of a game would have it. */
#define DESCRIBE(Struct, name, ...)                                                    \
    static const tw_field Struct##_fields[] = { __VA_ARGS__ };                         \
    static const tw_component Struct##_component = {                                   \
        TW_DESCRIBE_(name, Struct##_fields, COUNT_OF(Struct##_fields), sizeof(Struct), \
                     alignof(Struct)),                                                 \
        .sync = TW_SYNC_ALL                                                            \
    }

typedef struct Item {
    uint16_t kind;
    uint8_t amount; /* from 1 to 99, so zero is out of its range */
    float wear;     /* TW_LINEAR, to 0.01 */
} Item;

typedef struct Bag {
    Item items[6];
    uint32_t gold;
    int count;
} Bag;

extern const tw_component Item_component, Bag_component;

/* Its items are of the kinds 1 to `count`. Those past the count hold rubbish. */
Bag bag_of(int count);

extern rig *game;
extern tw_world *world;

/* The last event and the last input that the game got. */
extern alignas(8) char heard[1024], applied[1024];

/* Each player gets the struct, which is the input too if `is_input`. */
void game_open(const tw_component *component, bool is_input);
void game_close(void);

/* With `verify`, and with this struct in its options unless it is NULL. */
rig_client *game_connect(const tw_component *own, rig_client_options options);
rig_client *game_join(const tw_component *own);

#endif
