#include "tools/ctl/common_options.h"

#include <strings.h>

enum { ADMIN_PORT = 7780 };

void common_options_add(common_options *self, option_spec *table)
{
    table[0] =
        (option_spec){ "admin", "HOST:PORT",
                       "The daemon's admin port (default: $TICKWIRE_ADMIN, or 127.0.0.1:7780)",
                       .text = &self->admin };
    table[1] = (option_spec){ "admin-token-file", "FILE",
                              "Its token (default: $TICKWIRE_ADMIN_TOKEN_FILE)",
                              .text = &self->token_file };
    table[2] = (option_spec){ "json", .help = "Print one JSON object", .flag = &self->json };
    table[COMMON_OPTIONS] = (option_spec){ 0 };
}

void common_options_read_admin(common_options *self, const program_spec *program)
{
    error problem;
    if (strcasecmp(self->admin, "off") == 0)
        options_refuse(program, "the admin port is off, so there is nothing to ask");
    if (!address_parse(self->admin, ADMIN_PORT, &self->address, &problem))
        options_refuse(program, "bad --admin '%.100s': %s", self->admin, problem.text);
}
