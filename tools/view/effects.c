#include "tools/view/effects.h"

#include "common/base/random.h"

#define LIFE_SECONDS 0.5

enum { SPARKS = 9 };

void effects_add(effects *self, effect added)
{
    self->items[self->added++ % MAX_EFFECTS] = added;
}

/* The same seed on every frame gives the same sparks, so they need no state. */
static void draw_burst(canvas *screen, point at, float size, colour tint, float life, uint64_t seed)
{
    float reach = size * (1 - life * life * life);
    draw_glow(screen, at, size, fade(tint, life * 0.6f));
    draw_ring(screen, at, 2 + reach * 0.7f, 1.5f, fade(tint, life * life));
    for (int i = 0; i < SPARKS; i++) {
        float angle = (float)random_between(&seed, 0, TURN);
        float tip = reach * (float)random_between(&seed, 0.6, 1.3);
        draw_line(screen, point_towards(at, angle, tip * 0.6f), point_towards(at, angle, tip), 1.6f,
                  fade(tint, 0), fade(tint, life * 1.5f));
    }
}

static void draw_streak(canvas *screen, point from, point to, float size, colour tint, float life)
{
    draw_line(screen, from, to, size, fade(tint, life * 0.3f), fade(tint, life * 0.6f));
    draw_line(screen, from, to, 1 + size * life / 5, fade(WHITE, life), fade(WHITE, life * 1.5f));
}

void effects_draw(const effects *self, viewport *vp)
{
    for (uint32_t i = 0; i < MAX_EFFECTS; i++) {
        const effect *each = &self->items[i];
        float life = 1 - (float)((vp->now - each->time) / LIFE_SECONDS);
        float size = each->size * (float)vp->scale;
        point at = viewport_project(vp, each->at.x, each->at.y);
        if (life > 0 && each->kind == BURST && viewport_contains(vp, at))
            draw_burst(&vp->screen, at, size, each->tint, life, i);
        if (life > 0 && each->kind == STREAK)
            draw_streak(&vp->screen, at, viewport_project(vp, each->to.x, each->to.y), size,
                        each->tint, life);
    }
}
