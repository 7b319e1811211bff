/* What is said of a run in words, a line at a time, on the terminal and on the page alike. */
#ifndef TOOLS_BOT_REMARKS_H
#define TOOLS_BOT_REMARKS_H

#include "tools/bot/outcome.h"

typedef void line_writer(void *context, const char *line);

/* What clients did besides playing. */
void list_doings(const report *last, line_writer *write, void *context);

/* What went wrong, or spoils the figures. */
void list_problems(const outcome *result, line_writer *write, void *context);

#endif
