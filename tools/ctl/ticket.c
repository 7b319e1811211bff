#include "tools/ctl/ticket.h"

#include "common/tickets/ticket.h"
#include "tools/ctl/environment.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { YEAR_S = 366 * 24 * 60 * 60 };

bool ticket_command(int argc, char **argv, bool json, error *problem)
{
    ticket_request request = { .audience = getenv_or("TICKWIRE_NAME", "tickwire") };
    const char *secret_file = getenv_or("TICKWIRE_TICKET_SECRET_FILE", NULL);
    uint32_t lifetime_s = 0;
    const option_spec options[] = {
        { "player", "PLAYER", "The player's id", .positional = true, .text = &request.player },
        { "ticket-secret-file", "FILE", "The daemon's (default: $TICKWIRE_TICKET_SECRET_FILE)",
          .text = &secret_file },
        { "audience", "NAME", "The daemon's --name (default: $TICKWIRE_NAME, or tickwire)",
          .text = &request.audience },
        { "session", "SESSION", "Admit the player to this session instead of the default",
          .text = &request.session },
        { "data", "JSON", "For the game", .text = &request.data },
        { "expires-in", "S", "How long it is good for", "300", .count = &lifetime_s, .min = 1,
          .max = YEAR_S },
        { "json", .help = "Print one JSON object", .flag = &json },
        { 0 },
    };
    const program_spec program = { "tickwire-ctl ticket", "Issues a ticket for one login.",
                                   options };
    options_parse(&program, argc, argv);
    if (!secret_file)
        options_refuse(&program, "--ticket-secret-file is missing");

    ticket_secret secret;
    char ticket[TICKET_CAPACITY];
    request.expires = time(NULL) + lifetime_s;
    if (!ticket_secret_read(&secret, secret_file, problem) ||
        !ticket_issue(&request, &secret, ticket, problem))
        return false;
    if (json)
        printf("{\"ticket\": \"%s\", \"expires\": %" PRId64 "}\n", ticket, request.expires);
    else
        puts(ticket);
    return true;
}
