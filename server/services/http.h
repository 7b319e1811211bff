/* The service behind tw_http. It has a thread of its own from its first call on, because a TLS
 * handshake takes long enough to delay a tick. */
#ifndef SERVER_SERVICES_HTTP_H
#define SERVER_SERVICES_HTTP_H

#include "server/services/service.h"

/* Both are optional, and must outlive the service. */
typedef struct http_config {
    const char *secrets_file;
    const char *ca_file; /* in place of the system's certificates */
} http_config;

/* Reads the secrets, and so waits for the disk. */
service *http_service_create(const http_config *config, error *problem);

#endif
