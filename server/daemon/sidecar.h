/* Requests to Agones's sidecar on loopback. Each waits for its answer, for a few seconds at most.
 */
#ifndef SERVER_DAEMON_SIDECAR_H
#define SERVER_DAEMON_SIDECAR_H

#include "common/base/error.h"

#include <curl/curl.h>
#include <jansson.h>

typedef struct sidecar {
    uint32_t port;
    CURL *handle;
    struct curl_slist *headers;
} sidecar;

/* Takes the port from the environment. Free it in either case. */
bool sidecar_init(sidecar *self, error *problem);
void sidecar_free(sidecar *self);

/* `body` is JSON, or NULL for none. The caller frees the answer, which is NULL after a failure. */
json_t *sidecar_call(sidecar *self, const char *method, const char *path, const char *body,
                     error *problem);

#endif
