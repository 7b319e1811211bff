/* An outcome for programs. tests/commands keeps its keys from changing. */
#ifndef TOOLS_BOT_JSON_H
#define TOOLS_BOT_JSON_H

#include "tools/bot/outcome.h"

/* To standard output. */
bool print_json(const outcome *result);

#endif
