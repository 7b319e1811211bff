/* A small world with one of everything that a save holds. The .save files were made from it, so
 * it must stay as it is. */
#ifndef TESTS_SAVES_SAMPLE_H
#define TESTS_SAVES_SAMPLE_H

#include "server/saves/save.h"

typedef struct Item {
    uint16_t kind;
    uint8_t count;
} Item;

typedef struct Hero {
    char title[12];
    int16_t health;
    bool brave;
    float speed;
    tw_entity rival;
    tw_quat facing;
    Item bag[3];
    uint32_t secret; /* no field describes it */
} Hero;

typedef struct Weather {
    double wind;
} Weather;

typedef struct Cache {
    void *pointer;
} Cache;

extern const tw_component Hero_component, Weather_component, Cache_component, Cursed_component;
extern const tw_relation Likes;

tw_world *sample_empty(void);
tw_world *sample_world(void);

/* A finished save, with the game "sample" and one setting. */
save_bytes sample_capture(tw_world *world);

/* One of the saves in this folder. */
save_bytes sample_read(const char *name);

/* Every warning that the listener has received. */
extern char warnings[2048];
extern const save_listener listener;

#endif
