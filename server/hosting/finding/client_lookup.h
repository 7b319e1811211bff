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

#endif
