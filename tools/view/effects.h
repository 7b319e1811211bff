/* Explosions and beams, which exist only on screen. Positions and sizes are in world units. */
#ifndef TOOLS_VIEW_EFFECTS_H
#define TOOLS_VIEW_EFFECTS_H

#include "tools/view/viewport.h"

enum { MAX_EFFECTS = 256 };

typedef struct effect {
    enum { BURST = 1, STREAK } kind;
    point at, to; /* a burst has no `to` */
    float size;
    colour tint;
    double time;
} effect;

typedef struct effects {
    effect items[MAX_EFFECTS]; /* a ring buffer */
    uint32_t added;
} effects;

void effects_add(effects *self, effect added);
void effects_draw(const effects *self, viewport *vp);

#endif
