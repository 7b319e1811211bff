/* The options that tickwire-ctl takes before or after a command. */
#ifndef TOOLS_CTL_COMMON_OPTIONS_H
#define TOOLS_CTL_COMMON_OPTIONS_H

#include "common/cli/options.h"

enum { COMMON_OPTIONS = 3 };

typedef struct common_options {
    const char *admin; /* as it was written */
    host_port address;
    const char *token_file; /* optional */
    bool json;
} common_options;

/* Writes COMMON_OPTIONS entries, and the one that ends a table. */
void common_options_add(common_options *self, option_spec *table);

/* Fills `address`, or exits with a usage error. */
void common_options_read_admin(common_options *self, const program_spec *program);

#endif
