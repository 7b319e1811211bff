/* Calls to the services of other daemons. They travel as the store's notices, in order and at most
 * once: a daemon that is not connected to the store just then misses them. */
#ifndef SERVER_HOSTING_FLEET_REMOTE_CALLS_H
#define SERVER_HOSTING_FLEET_REMOTE_CALLS_H

#include "server/hosting/fleet/router.h"

#define ALL_OTHER_DAEMONS 0

/* Gives the writer for a call's `keys` entries. The call also has "routed", so that its service
 * handles it where it arrives. The second copies a call that this daemon has been given. */
control_writer *remote_call_begin(router *self, const char *service_name, uint32_t keys);
void remote_call_begin_copy(router *self, const service_call *call);

/* Sends it to a daemon, which may be this one, as a call of `caller`. The handler is as for
 * own_calls_send, and gets an unknown outcome if no reply comes in time. Without one, and only
 * then, it may go to ALL_OTHER_DAEMONS. */
void remote_call_send(router *self, uint64_t daemon, const char *caller, reply_handler *handler,
                      void *context);

/* The listener for NOTICE_REMOTE_CALLS. */
void remote_calls_on_notice(void *context, const char *text);

void remote_calls_poll(router *self);
void remote_calls_close(router *self);

#endif
