/* A small game and its player, written for version 1.1. With the tests beside them, they use every
 * kind of struct that it added to the API, and every feature that it added to the wire. */
#ifndef V1_1_MINE_H
#define V1_1_MINE_H

#include <math.h>
#include <tickwire/client.h>
#include <tickwire/synced.h>

#define WALL 3.0F

enum { MAP_BYTES = 3000, LAMP_KEY = 7 };

typedef struct Place {
    float x, y, z;
} Place;

typedef struct Spin {
    tw_quat turn;
} Spin;

typedef struct Stick {
    int8_t push;
} Stick;

typedef struct Bag {
    uint8_t count;
    uint16_t ores[8];
} Bag;

typedef struct Note {
    char text[32];
    uint32_t number;
} Note;

typedef Bag Order;
typedef Note News;

static const tw_field place_fields[] = {
    { TW_FIELD(Place, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Place, y), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Place, z), .precision = 0.01, .motion = TW_LINEAR },
};
TW_SHARED const tw_component Place_component = { TW_COMPONENT(Place, place_fields),
                                                 .sync = TW_SYNC_ALL, .predicted = true };

static const tw_field spin_fields[] = {
    { TW_FIELD(Spin, turn), .precision = 0.001 },
};
TW_SHARED const tw_component Spin_component = { TW_COMPONENT(Spin, spin_fields),
                                                .sync = TW_SYNC_ALL };

static const tw_field stick_fields[] = { { TW_FIELD(Stick, push), .min = -1, .max = 1 } };
TW_SHARED const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };

static const tw_field bag_fields[] = { { TW_FIELD(Bag, ores), TW_COUNTED_BY(Bag, count) } };
TW_SHARED const tw_component Bag_component = { TW_COMPONENT(Bag, bag_fields),
                                               .sync = TW_SYNC_OWNER };
TW_SHARED const tw_component Order_component = { TW_COMPONENT(Order, bag_fields) };

static const tw_field note_fields[] = { { TW_FIELD(Note, text) }, { TW_FIELD(Note, number) } };
TW_SHARED const tw_component Note_component = { TW_COMPONENT(Note, note_fields) };
TW_SHARED const tw_component News_component = { TW_COMPONENT(News, note_fields) };

TW_SHARED const tw_component Bell_component = { TW_TAG(Bell), .after_state = true };
TW_SHARED const tw_component Ore_component = { TW_TAG(Ore), .sync = TW_SYNC_ALL };

#define MINE_SYNCED                                                                      \
    &Place_component, &Spin_component, &Stick_component, &Bag_component, &Ore_component, \
        &tw_profile_component, &tw_spawn_key_component
#define MINE_COMPONENTS MINE_SYNCED, &Order_component, &Bell_component

static inline void walk(Place *at, const Stick *stick, float dt)
{
    at->x = fminf(at->x + 5 * (float)stick->push * dt, WALL);
}

/* What the player has seen so far. It starts zeroed. */
typedef struct miner {
    uint32_t empty_order, order; /* the numbers of its requests */
    bool has_map, is_refused, has_lamp, finished;
    uint32_t ores_at_the_bell;
    Note answer;
} miner;

/* After each poll: walks to the wall, orders ore, and once it has all of it asks to be kicked. */
void miner_play(miner *self, tw_client *client);

/* For a closed client: what is not as it should be, or NULL. */
const char *miner_complain(const miner *self, tw_client *client);

#endif
