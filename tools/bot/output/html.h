/* Writes an outcome as one HTML page, which has no script and fetches nothing. */
#ifndef TOOLS_BOT_OUTPUT_HTML_H
#define TOOLS_BOT_OUTPUT_HTML_H

#include "tools/bot/load_test.h"
#include "tools/bot/outcome.h"

#include <stdio.h>

/* The caller checks the file for errors. */
void html_write(FILE *page, const load_test_config *config, const outcome *result);

#endif
