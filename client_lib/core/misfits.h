/* Tells the program of values that did not fit, between its structs and the server's. */
#ifndef CLIENT_LIB_CORE_MISFITS_H
#define CLIENT_LIB_CORE_MISFITS_H

#include "protocol/codec/catalog.h"

#include <tickwire/client.h>

typedef struct misfit_log {
    tw_client_status *status; /* holds the count */
    error last;
} misfit_log;

/* `misfit` is a leaf of the client's struct `own`. If it is NULL, nothing happens. */
void misfit_log_add(misfit_log *self, sender from, const tw_component *own, const leaf *misfit);

#endif
