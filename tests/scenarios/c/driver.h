/* The driver of the C library, in ISO C so that it runs on every platform. See ../README.md. */
#ifndef TESTS_SCENARIOS_C_DRIVER_H
#define TESTS_SCENARIOS_C_DRIVER_H

#include <tickwire/client.h>

enum { MAX_ITEMS = 4, MAX_REQUESTS = 16 };

/* The structs of ../game.lua. A struct may be aligned to 16 bytes on every platform. */
typedef struct {
    alignas(16) float x;
    float y;
} Position;
typedef struct {
    uint32_t number;
} Marker;
typedef struct {
    int8_t x;
} Stick;
typedef struct {
    uint8_t kind;
    uint16_t count;
} Item;
typedef struct {
    Item items[MAX_ITEMS];
    uint8_t count;
} Bag, Pack;
typedef struct {
    char verb[64];
    uint32_t number;
} Order;
typedef struct {
    char text[64];
    uint32_t number;
} Notice;

typedef struct {
    alignas(16) tw_quat turn;
    bool flag;
    int8_t i8;
    uint8_t u8;
    int16_t i16, triple[3];
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    tw_entity who;
    char text[64];
} Sample;

extern const tw_component Position_component, Marker_component, Stick_component, Bag_component,
    Pack_component, Order_component, Notice_component, Sample_component;

/* For the options. The first is one that the server lacks. */
extern const tw_component *const ALL_COMPONENTS[];

typedef struct player {
    tw_client *client;
    unsigned long id;
    uint32_t state;
    double speed;
    uint32_t requests[MAX_REQUESTS], request_count;
} player;

void note_state(const player *self);
void note_change(const player *self, const tw_change *change);
void note_entities(const player *self);
void note_status(const player *self);

/* Ends the program with the client's error, unless the call worked. */
void require(const player *self, bool worked);

#endif
