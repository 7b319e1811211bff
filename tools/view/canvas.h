/* The window, and the shapes and text that can be drawn in it. Lengths are pixels. */
#ifndef TOOLS_VIEW_CANVAS_H
#define TOOLS_VIEW_CANVAS_H

#include "common/base/error.h"

#include <SDL.h>

#define TURN 6.2831853f

typedef SDL_FPoint point;
typedef SDL_FRect box;

typedef uint32_t colour; /* 0xRRGGBBAA */
#define BACKDROP 0x0b0f1affu
#define WHITE 0xe8eef8ffu
#define GREY 0x8794adffu
#define SLATE 0x2b3650ffu
#define CYAN 0x4fd8ffffu
#define GREEN 0x5fe3a1ffu
#define GOLD 0xffcb52ffu
#define RED 0xff5f6dffu
#define VIOLET 0xb78cffffu

static inline SDL_Color colour_parts(colour tint)
{
    return (SDL_Color){ (Uint8)(tint >> 24), (Uint8)(tint >> 16), (Uint8)(tint >> 8), (Uint8)tint };
}

enum { CANVAS_MIN_WIDTH = 800, CANVAS_MIN_HEIGHT = 500 };

#define MARGIN 16.0f /* between panels and the window's edge */

typedef struct font_cache font_cache;

typedef struct canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    font_cache *fonts;
    float width, height;
} canvas;

/* Call canvas_close even if this fails. */
bool canvas_open(canvas *self, uint32_t width, uint32_t height, error *problem);
void canvas_close(canvas *self);

/* False if SDL found no display, and draws into memory alone. */
bool canvas_is_visible(void);

void canvas_clear(canvas *self);

/* Writes what has been drawn since clearing as a PNG. */
bool canvas_save(canvas *self, const char *path, error *problem);

/* Shapes, with soft edges. */

/* Multiplies the colour's opacity by `fraction`, which is clamped between 0 and 1. */
colour fade(colour tint, float fraction);
point point_towards(point from, float angle, float distance);

void draw_box(canvas *self, box area, colour tint);
void draw_panel(canvas *self, box area);
void draw_line(canvas *self, point from, point to, float width, colour from_tint, colour to_tint);
void draw_disc(canvas *self, point centre, float radius, colour tint);
void draw_ring(canvas *self, point centre, float radius, float width, colour tint);
void draw_glow(canvas *self, point centre, float radius, colour tint);

/* Drawn as a triangle fan from (0, 0), so every corner must be visible from there. */
typedef struct polygon {
    int count;
    point corners[8];
} polygon;

void draw_polygon(canvas *self, const polygon *shape, point centre, float size, float angle,
                  colour fill, colour edge);

/* Text. */

typedef enum typeface { PLAIN, SMALL, BOLD, LARGE, TYPEFACE_COUNT } typeface;
typedef enum alignment { LEFT, CENTRE, RIGHT } alignment;

typedef struct pen {
    point at; /* y is the middle of the line */
    colour tint;
    typeface face;
    alignment align;
    float max_width; /* if not zero, the text is cut off at this width */
} pen;

font_cache *font_cache_create(error *problem);
void font_cache_destroy(font_cache *self);

/* Draws one line, with '?' for whatever is not printable UTF-8, and returns its width. */
float draw_text(canvas *self, pen style, const char *format, ...) PRINTF_LIKE(3);

#endif
