/* Lets the test answer the game's HTTP calls. They are checked as the daemon checks them, and time
 * out on the virtual clock. */
#ifndef SERVER_HARNESS_BACKEND_H
#define SERVER_HARNESS_BACKEND_H

#include "server/services/service.h"

/* The `start` of the HTTP service. */
void backend_take_call(service *http, service_call *call);

/* Ends the calls that are overdue, or else all of them. */
void backend_expire(void);
void backend_abort(void);

/* Frees every request that the test was given. */
void backend_free(void);

#endif
