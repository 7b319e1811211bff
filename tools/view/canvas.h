/* The window, and the shapes and text that can be drawn in it. Lengths are pixels. */
#ifndef TOOLS_VIEW_CANVAS_H
#define TOOLS_VIEW_CANVAS_H

#include "common/base/error.h"

#include <SDL.h>

#define TURN 6.2831853f

typedef SDL_FPoint point;
typedef SDL_FRect box;

typedef uint32_t colour; /* 0xRRGGBBAA */
#define NIGHT 0x0b0f1affu
#define WHITE 0xe8eef8ffu
#define GREY 0x8794adffu
#define SLATE 0x2b3650ffu
#define CYAN 0x4fd8ffffu
#define GREEN 0x5fe3a1ffu
#define GOLD 0xffcb52ffu
#define RED 0xff5f6dffu
#define VIOLET 0xb78cffffu

static inline SDL_Color colour_parts(colour ink)
{
    return (SDL_Color){ (Uint8)(ink >> 24), (Uint8)(ink >> 16), (Uint8)(ink >> 8), (Uint8)ink };
}

enum { CANVAS_MIN_WIDTH = 800, CANVAS_MIN_HEIGHT = 500 };

#define MARGIN 16.0f /* between panels and the window's edge */

typedef struct lettering lettering;

typedef struct canvas {
    SDL_Window *window;
    SDL_Renderer *renderer;
    lettering *letters;
    float width, height;
} canvas;

/* Close it even if this fails. */
bool canvas_open(canvas *self, uint32_t width, uint32_t height, error *problem);
void canvas_close(canvas *self);

/* False if SDL found no display, and draws into memory alone. */
bool canvas_is_visible(void);

void canvas_clear(canvas *self);

/* Writes what has been drawn since clearing as a PNG. */
bool canvas_save(canvas *self, const char *path, error *problem);

/* Shapes, with soft edges. */

/* With its opacity multiplied by a share, which is held between 0 and 1. */
colour fade(colour ink, float share);
point point_towards(point from, float angle, float distance);

void draw_box(canvas *self, box area, colour ink);
void draw_panel(canvas *self, box area);
void draw_line(canvas *self, point from, point to, float width, colour from_ink, colour to_ink);
void draw_disc(canvas *self, point centre, float radius, colour ink);
void draw_ring(canvas *self, point centre, float radius, float width, colour ink);
void draw_glow(canvas *self, point centre, float radius, colour ink);

/* Corners around (0, 0), all of which can be seen from there. */
typedef struct figure {
    int count;
    point corners[8];
} figure;

void draw_figure(canvas *self, const figure *shape, point centre, float size, float angle,
                 colour fill, colour edge);

/* Text. */

typedef enum typeface { PLAIN, SMALL, BOLD, LARGE, TYPEFACE_COUNT } typeface;
typedef enum alignment { LEFT, CENTRE, RIGHT } alignment;

typedef struct pen {
    point at; /* halfway up the line */
    colour ink;
    typeface face;
    alignment align;
    float room; /* if not zero, the text is cut off at this width */
} pen;

lettering *lettering_create(error *problem);
void lettering_destroy(lettering *self);

/* Draws one line, with '?' for whatever is not printable UTF-8, and returns its width. */
float draw_text(canvas *self, pen style, const char *format, ...) PRINTF_LIKE(3);

#endif
