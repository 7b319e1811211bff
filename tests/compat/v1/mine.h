/* A small game and its player, written for version 1. Between them they use every kind of struct
 * that crosses the API. */
#ifndef V1_MINE_H
#define V1_MINE_H

#include <math.h>
#include <tickwire/client.h>

#define WALL 3.0F

typedef struct Place {
    float x, y, z;
} Place;

typedef struct Stick {
    int8_t push;
} Stick;

typedef struct Slot {
    uint16_t kind;
    bool worn;
} Slot;

/* Every type of field. */
typedef struct Kit {
    int64_t low;
    uint64_t high;
    double exact;
    float angle;
    tw_quat turn;
    tw_entity holder;
    char label[16];
    Slot slots[3];
    uint32_t pin;
} Kit;

typedef struct Note {
    char text[16];
    uint32_t number;
} Note;

static const tw_field place_fields[] = {
    { TW_FIELD(Place, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Place, y), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Place, z), .precision = 0.01, .was = "height" },
};
TW_SHARED const tw_component Place_component = { TW_COMPONENT(Place, place_fields),
                                                 .sync = TW_SYNC_ALL, .predicted = true };

static const tw_field stick_fields[] = { { TW_FIELD(Stick, push), .min = -1, .max = 1 } };
TW_SHARED const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };

static const tw_field slot_fields[] = { { TW_FIELD(Slot, kind) }, { TW_FIELD(Slot, worn) } };
TW_SHARED const tw_component Slot_component = { TW_COMPONENT(Slot, slot_fields) };

static const tw_field kit_fields[] = {
    { TW_FIELD(Kit, low) },
    { TW_FIELD(Kit, high) },
    { TW_FIELD(Kit, exact) },
    { TW_FIELD(Kit, angle), .as = TW_ANGLE, .precision = 0.001 },
    { TW_FIELD(Kit, turn), .precision = 0.001 },
    { TW_FIELD(Kit, holder), .as = TW_ENTITY },
    { TW_FIELD(Kit, label) },
    { TW_FIELD_OF(Kit, slots, Slot) },
    { TW_FIELD(Kit, pin), .sync = TW_SYNC_OWNER },
};
TW_SHARED const tw_component Kit_component = { TW_COMPONENT(Kit, kit_fields), .sync = TW_SYNC_ALL };

static const tw_field note_fields[] = { { TW_FIELD(Note, text) }, { TW_FIELD(Note, number) } };
TW_SHARED const tw_component Note_component = { TW_COMPONENT(Note, note_fields) };

TW_SHARED const tw_component Ore_component = { TW_TAG(Ore), .sync = TW_SYNC_ALL,
                                               .storage = TW_SPARSE, .rewound = true };

#define MINE_COMPONENTS &Place_component, &Stick_component, &Kit_component, &Ore_component

static inline void walk(Place *at, const Stick *stick, float dt)
{
    at->x = fminf(at->x + 5 * (float)stick->push * dt, WALL);
}

/* What the player has seen so far. It starts zeroed. */
typedef struct miner {
    bool asked, finished;
    uint32_t steps;
    Note answer;
    Place ore; /* where it was when it went */
} miner;

/* After each poll: walks to the wall, digs, and once it has seen the result asks to be kicked. */
void miner_play(miner *self, tw_client *client);

/* For a closed client: what is not as it should be, or NULL. */
const char *miner_complain(const miner *self, tw_client *client);

#endif
