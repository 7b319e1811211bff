/* Keeps a player's text from changing the meaning of a URL or a header. */
#ifndef SERVER_SERVICES_HTTP_SYNTAX_H
#define SERVER_SERVICES_HTTP_SYNTAX_H

#include "common/base/error.h"

enum { HTTP_MAX_URL = 16384 };

/* Whether it can be a method, or the name of a header. */
bool http_is_token(const char *text);
bool http_is_header_value(const char *text);

/* Puts the arguments, which end with NULL, in the places of the {} in the pattern. */
bool http_url_fill(char url[HTTP_MAX_URL + 1], const char *pattern, const char *const *arguments,
                   error *problem);

/* The scheme, host, port and path, in the one form that all their spellings have. The caller frees
 * it. NULL unless it is an http or https URL. */
char *http_url_canonical(const char *url, error *problem);

#endif
