/* Runs a command: builds the request from its arguments, sends it, and prints the response. */
#ifndef TOOLS_CTL_REQUEST_H
#define TOOLS_CTL_REQUEST_H

#include "common/base/address.h"
#include "tools/ctl/commands.h"

/* The options that every command accepts. */
typedef struct common_options {
    const char *admin; /* as it was written */
    host_port address;
    const char *token_file; /* optional */
    bool json;
} common_options;

/* `values` is an object of the arguments, by their keys. */
bool request_run(const command *cmd, json_t *values, const common_options *common, error *problem);

#endif
