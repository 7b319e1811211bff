/* A backend on loopback that a test plays by hand, one request at a time. */
#ifndef TESTS_SERVICES_BACKEND_H
#define TESTS_SERVICES_BACKEND_H

#include "tests/support/api.h"

extern char backend_url[64]; /* with no path */

/* The whole of the last request that was accepted. */
extern char backend_request[16384];

/* For a suite's init and fini. They also enter and remove a scratch directory. */
void backend_open(void);
void backend_close(void);

/* Connections are refused from now on. */
void backend_stop(void);

/* The URL with a path, after a prefix such as "bans=". It lasts until the next call. */
const char *backend_setting(const char *prefix, const char *path);

/* Waits for a request, and returns its connection. */
int backend_accept(void);
bool backend_has_request(void);

/* Each closes the connection. */
void backend_answer(int connection, int status, const char *body);
void backend_send_raw(int connection, const void *bytes, size_t size);

#endif
