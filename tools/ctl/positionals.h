/* Finds the positional arguments before the command line is parsed, because they decide which
 * table of options the parser needs. */
#ifndef TOOLS_CTL_POSITIONALS_H
#define TOOLS_CTL_POSITIONALS_H

#include "tools/ctl/commands.h"

/* The index of the first positional argument, or of the last argument if there is none. */
int positionals_find_first(int argc, char **argv);

/* Whether the command's optional first argument, [SESSION], was left out. */
bool positionals_omit_session(const command *cmd, int argc, char **argv);

#endif
