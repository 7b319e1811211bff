/* Prints an outcome as JSON. tests/commands checks that the keys never change. */
#ifndef TOOLS_BOT_OUTPUT_JSON_H
#define TOOLS_BOT_OUTPUT_JSON_H

#include "tools/bot/outcome.h"

/* To standard output. */
bool print_json(const outcome *result);

#endif
