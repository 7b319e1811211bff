/* An outcome as one HTML page, which has no script and fetches nothing. */
#ifndef TOOLS_BOT_PAGE_H
#define TOOLS_BOT_PAGE_H

#include "tools/bot/outcome.h"
#include "tools/bot/swarm.h"

#include <stdio.h>

/* The caller checks the file for errors. */
void page_write(FILE *page, const swarm_plan *plan, const outcome *result);

#endif
