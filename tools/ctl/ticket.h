/* `tickwire-ctl ticket`, which issues a ticket without contacting a daemon. */
#ifndef TOOLS_CTL_TICKET_H
#define TOOLS_CTL_TICKET_H

#include "common/cli/options.h"

/* argv[0] is the command's name. */
bool ticket_command(int argc, char **argv, bool json, error *problem);

#endif
