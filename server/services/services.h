/* Takes the sessions' calls to the services that answer them, and brings each reply back. It bounds
 * what is under way, and counts the outcomes. Call it from the loop's thread. */
#ifndef SERVER_SERVICES_SERVICES_H
#define SERVER_SERVICES_SERVICES_H

#include "server/services/service.h"

#include <uv.h>

/* A session, or a part of the daemon. Set the first four members, and leave the rest zero. */
struct service_caller {
    const char *name;
    void (*on_reply)(void *context, tw_entity call, const message *reply); /* NULL: no memory */
    void *context;
    bool is_unlimited; /* it bounds its own calls, so none is refused for the number of others */

    uint32_t under_way;
    size_t bytes_under_way;
};

services *services_create(uv_loop_t *loop, error *problem);

/* Takes the service. If that is NULL, because making it has failed, `problem` stays as it is. */
bool services_add(services *self, service *added, error *problem);

/* Starts one call, such as the daemon's own. Its reply comes later, unless memory runs out. */
void services_call(services *self, service_caller *caller, const message *item);

/* Starts every MESSAGE_CALL of the batch. */
void services_start(services *self, service_caller *caller, const message_batch *calls);

/* The caller's calls go on, and their failures are logged. */
void services_forget(services *self, service_caller *caller);

/* Gives the calls that are under way a few seconds to finish, and frees itself as the loop runs on.
 * No caller may remain. */
void services_close(services *self);

/* NULL if there is none of that name. */
service *services_find(const services *self, const char *name);

/* NULL past the last. */
const service *services_at(const services *self, uint32_t index);

/* The calls under way follow from it by `newer`. NULL if there is none. */
const service_call *services_oldest_call(const services *self);

#endif
