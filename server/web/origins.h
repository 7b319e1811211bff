/* Which sites' pages may connect, by the Origin header that a browser sends for them. */
#ifndef SERVER_WEB_ORIGINS_H
#define SERVER_WEB_ORIGINS_H

#include "server/web/config.h"

/* Whether the text can be one of the config's origins: SCHEME://HOST or SCHEME://HOST:PORT. */
bool origin_check(const char *text, error *problem);

/* `origin` is the header's value. NULL is allowed: only a browser has to send one, and any other
 * program could send what it liked. */
bool origin_is_allowed(const web_config *config, const char *origin);

#endif
