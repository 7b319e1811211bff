/* Headers that the host adds to the calls under a URL. The game never sees them, so it cannot save
 * them, log them, or send them anywhere else. */
#ifndef SERVER_SERVICES_HTTP_SECRETS_H
#define SERVER_SERVICES_HTTP_SECRETS_H

#include "common/base/array.h"
#include "common/base/error.h"

typedef struct http_secret {
    char *prefix; /* as from http_url_canonical */
    char *name, *value;
} http_secret;

typedef ARRAY(http_secret) http_secrets;

/* An INI file, whose sections are URLs and whose entries are headers. Free it even on failure. */
bool http_secrets_read(http_secrets *self, const char *path, error *problem);
void http_secrets_free(http_secrets *self);

/* The URL is as from http_url_canonical. */
bool http_secret_applies(const http_secret *self, const char *url);

#endif
