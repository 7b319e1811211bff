/* The HTTP client for a daemon's admin port. */
#ifndef TOOLS_CTL_REMOTE_H
#define TOOLS_CTL_REMOTE_H

#include "common/base/array.h"
#include "common/base/error.h"

#include <jansson.h>

typedef struct remote_request {
    const char *address; /* HOST:PORT */
    const char *method;
    const char *path;           /* with its query, escaped */
    const char *body;           /* optional */
    const char *const *headers; /* "Name: value", ended by NULL; optional */
} remote_request;

typedef struct remote_answer {
    long status;
    ARRAY(char) text; /* NUL-terminated; the count excludes the NUL */
} remote_answer;

/* False if no answer came. The caller frees the text either way. */
bool remote_send(const remote_request *request, remote_answer *answer, error *problem);

/* The text, escaped for a URL, as a JSON string that the caller owns. */
json_t *remote_escape(const char *text);

#endif
