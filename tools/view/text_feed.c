#include "tools/view/text_feed.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SHOWN_SECONDS = 12, MAX_NAME_WIDTH = 140, GAP = 6 };

void text_feed_add(text_feed *self, double now, colour tint, const char *name, const char *format,
                   ...)
{
    text_feed_line *line = self->lines;
    memmove(line + 1, line, (FEED_LINES - 1) * sizeof *line);
    *line = (text_feed_line){ .tint = tint, .time = now };
    snprintf(line->name, sizeof line->name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text, sizeof line->text, format, arguments);
    va_end(arguments);
}

void text_feed_draw(const text_feed *self, viewport *vp, pen first, float pitch)
{
    for (int i = 0; i < FEED_LINES; i++) {
        const text_feed_line *line = &self->lines[i];
        float life = (float)(line->time + SHOWN_SECONDS - vp->now);
        if (!line->tint || life <= 0)
            return;
        point at = { first.at.x, first.at.y + pitch * (float)i };
        pen name = { at, fade(line->tint, life), BOLD, first.align, MAX_NAME_WIDTH };
        pen text = { at, fade(first.tint, life), PLAIN, first.align, first.max_width };
        if (first.align == RIGHT)
            name.at.x -= draw_text(&vp->screen, text, "%s", line->text) + GAP;
        text.at.x += draw_text(&vp->screen, name, "%s", line->name) + GAP;
        if (first.align == LEFT)
            draw_text(&vp->screen, text, "%s", line->text);
    }
}
