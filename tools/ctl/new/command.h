/* `tickwire-ctl new`, which copies a game and a client from the installed examples/starter. */
#ifndef TOOLS_CTL_NEW_COMMAND_H
#define TOOLS_CTL_NEW_COMMAND_H

#include "common/cli/options.h"

/* argv[0] is the command's name. */
bool new_command(int argc, char **argv, bool json, error *problem);

#endif
