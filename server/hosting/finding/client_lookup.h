/* What comes between a client's hello and its admission. A request to find a session is checked
 * against the game and the client's ticket, and put to the directory. In a fleet, a client whose
 * session is not here is redirected. */
#ifndef SERVER_HOSTING_FINDING_CLIENT_LOOKUP_H
#define SERVER_HOSTING_FINDING_CLIENT_LOOKUP_H

#include "server/hosting/finding/directory.h"

/* The connections' `look_up`. Its context is the manager. */
bool client_lookup_start(void *context, const admission *request, const char **waiting,
                         error *refusal);

/* Whether a join may make a new world, if no session has the name that it asks for. */
bool client_lookup_may_create(const session_manager *manager, const admission *request);

/* The address whose limit a session counts against, if this client starts it; or zero. */
uint64_t client_lookup_guest_address(const session_manager *manager, const admission *request);

/* Whether the client itself chose the name in `session`, which may be a guess at a code. */
bool client_lookup_is_guess(const session_manager *manager, const admission *request);

#endif
