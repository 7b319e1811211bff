/* Calls that a part of the daemon makes for itself, each with a function that takes its reply. That
 * part must bound their number. Use it from the loop's thread. */
#ifndef SERVER_SERVICES_OWN_CALLS_H
#define SERVER_SERVICES_OWN_CALLS_H

#include "server/services/services.h"

/* The reply lasts for the function, which may start more calls. */
typedef void reply_handler(void *context, const tw_reply *reply);

typedef struct own_calls {
    services *services; /* NULL once closed */
    struct own_call *newest;
    control_writer writer;
} own_calls;

/* Gives the writer for a call's `keys` entries. */
control_writer *own_calls_begin(own_calls *self, const char *service_name, uint32_t keys);

/* Starts it. The store serves calls in order for each `name`, and the names in turn. The handler
 * runs exactly once: before this returns, if the set is closed or memory runs out. */
void own_calls_send(own_calls *self, const char *name, reply_handler *handler, void *context);

/* Gives every call that remains an unknown outcome, and fails all later ones. */
void own_calls_close(own_calls *self);

#endif
