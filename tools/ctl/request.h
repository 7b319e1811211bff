/* Runs a command: builds the request from its arguments, sends it, and prints the response. */
#ifndef TOOLS_CTL_REQUEST_H
#define TOOLS_CTL_REQUEST_H

#include "tools/ctl/commands.h"
#include "tools/ctl/common_options.h"

/* `values` is an object of the arguments, by their keys. */
bool request_run(const command *cmd, json_t *values, const common_options *common, error *problem);

/* Prints nothing. Returns the response, which the caller owns, or NULL. */
json_t *request_fetch(const char *path, json_t *values, const common_options *common,
                      error *problem);

#endif
