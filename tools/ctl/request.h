/* Carries a command out: from its arguments to a request, and from the answer to the terminal. */
#ifndef TOOLS_CTL_REQUEST_H
#define TOOLS_CTL_REQUEST_H

#include "common/base/address.h"
#include "tools/ctl/commands.h"

/* What every command takes. */
typedef struct common_options {
    const char *admin; /* as it was written */
    host_port address;
    const char *token_file; /* optional */
    bool json;
} common_options;

/* `values` is an object of the arguments, by their keys. */
bool request_run(const command *chosen, json_t *values, const common_options *common,
                 error *problem);

#endif
