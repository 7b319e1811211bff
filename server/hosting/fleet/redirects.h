/* What a daemon needs to redirect clients: each daemon's contact, and where logins have gone.
 *
 * Only a client that is logging in or resuming is redirected. So to move one that is playing, the
 * daemon ends its connection and lets it resume. A redirect that is lost is then simply repeated.
 */
#ifndef SERVER_HOSTING_FLEET_REDIRECTS_H
#define SERVER_HOSTING_FLEET_REDIRECTS_H

#include "server/hosting/fleet/router.h"

/* Tells the fleet of the router's `contact`. */
void redirects_publish_contact(router *self);

/* It is empty if the daemon is unknown, or has no public address. */
daemon_contact redirects_find_contact(const router *self, uint64_t daemon);

/* The session that a login has gone to, or with NULL that it is on this daemon again. */
void redirects_forward(router *self, uint64_t login, const char *name);

/* For a resume: the session that its login has gone to, or NULL. */
const char *redirects_find_login(router *self, const admission *request);

/* Ends a connection, or all of a host's, so that its client resumes. */
void redirects_recall(router *self, uint32_t connection);
void redirects_recall_all(router *self, session_host *host);

/* Whether a client waits to be redirected, or may be about to come for that. */
bool redirects_are_expected(const router *self);

#endif
