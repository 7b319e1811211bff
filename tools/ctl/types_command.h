/* `tickwire-ctl types`, which writes a game's structs in a client's language. */
#ifndef TOOLS_CTL_TYPES_COMMAND_H
#define TOOLS_CTL_TYPES_COMMAND_H

#include "tools/ctl/common_options.h"

/* argv[0] is the command's name. */
bool types_command(int argc, char **argv, common_options *common, error *problem);

#endif
