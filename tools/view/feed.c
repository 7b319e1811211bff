#include "tools/view/feed.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_SECONDS = 12, NAME_ROOM = 140, GAP = 6 };

void feed_add(feed *self, double now, colour ink, const char *who, const char *format, ...)
{
    feed_line *line = self->lines;
    memmove(line + 1, line, (FEED_LINES - 1) * sizeof *line);
    *line = (feed_line){ .ink = ink, .time = now };
    snprintf(line->who, sizeof line->who, "%s", who);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->what, sizeof line->what, format, arguments);
    va_end(arguments);
}

void feed_draw(const feed *self, scene *on, pen first, float pitch)
{
    for (int i = 0; i < FEED_LINES; i++) {
        const feed_line *line = &self->lines[i];
        float life = (float)(line->time + SHOWN_SECONDS - on->now);
        if (!line->ink || life <= 0)
            return;
        point at = { first.at.x, first.at.y + pitch * (float)i };
        pen who = { at, fade(line->ink, life), BOLD, first.align, NAME_ROOM };
        pen what = { at, fade(first.ink, life), PLAIN, first.align, first.room };
        if (first.align == RIGHT)
            who.at.x -= draw_text(&on->screen, what, "%s", line->what) + GAP;
        what.at.x += draw_text(&on->screen, who, "%s", line->who) + GAP;
        if (first.align == LEFT)
            draw_text(&on->screen, what, "%s", line->what);
    }
}
