/* The last few lines of chat, kills or notices, which fade with age. */
#ifndef TOOLS_VIEW_TEXT_FEED_H
#define TOOLS_VIEW_TEXT_FEED_H

#include "tools/view/viewport.h"

enum { FEED_LINES = 6 };

typedef struct text_feed_line {
    char name[TW_MAX_NAME + 1], text[256];
    colour tint; /* of the name */
    double time;
} text_feed_line;

typedef struct text_feed {
    text_feed_line lines[FEED_LINES]; /* the newest first */
} text_feed;

void text_feed_add(text_feed *self, double now, colour tint, const char *name, const char *format,
                   ...) PRINTF_LIKE(5);

/* Draws the newest line at `first`, and each older one `pitch` pixels further down. */
void text_feed_draw(const text_feed *self, viewport *vp, pen first, float pitch);

#endif
