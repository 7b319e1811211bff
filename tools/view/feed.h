/* The last few lines of chat or news, which fade with age. */
#ifndef TOOLS_VIEW_FEED_H
#define TOOLS_VIEW_FEED_H

#include "tools/view/scene.h"

enum { FEED_LINES = 6 };

typedef struct feed_line {
    char who[TW_MAX_NAME + 1], what[256];
    colour ink; /* of the name */
    double time;
} feed_line;

typedef struct feed {
    feed_line lines[FEED_LINES]; /* the newest first */
} feed;

void feed_add(feed *self, double now, colour ink, const char *who, const char *format, ...)
    PRINTF_LIKE(5);

/* The newest line is at the pen, and each older one `pitch` pixels further down. */
void feed_draw(const feed *self, scene *on, pen first, float pitch);

#endif
