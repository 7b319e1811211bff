/* Options from elsewhere than the command line. A mistake ends the program, by options_refuse. */
#ifndef COMMON_CLI_OPTION_SOURCES_H
#define COMMON_CLI_OPTION_SOURCES_H

#include "common/cli/options.h"

/* In either case, and with '_' for '-'. NULL if there is none. */
const option_spec *option_named(const program_spec *program, const char *name);

void option_read_variables(const program_spec *program, const option_spec *item);
void option_read_file(const program_spec *program, const char *path);

#endif
