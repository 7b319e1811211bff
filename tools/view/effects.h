/* Flashes that exist on the screen alone. Places and sizes are the world's. */
#ifndef TOOLS_VIEW_EFFECTS_H
#define TOOLS_VIEW_EFFECTS_H

#include "tools/view/scene.h"

enum { MAX_EFFECTS = 256 };

typedef struct effect {
    enum { BURST = 1, STREAK } kind;
    point at, to; /* a burst has no `to` */
    float size;
    colour ink;
    double time;
} effect;

typedef struct effects {
    effect items[MAX_EFFECTS]; /* a ring */
    uint32_t added;
} effects;

void effects_add(effects *self, effect added);
void effects_draw(const effects *self, scene *on);

#endif
