/* Calls to the services of other daemons. They travel as the store's notices, in order and at most
 * once: a daemon that is not connected to the store just then misses them. */
#ifndef SERVER_HOSTING_MAIL_H
#define SERVER_HOSTING_MAIL_H

#include "server/hosting/router.h"

#define MAIL_TO_OTHERS 0

/* Gives the writer for a call's `keys` entries. The call also has "routed", so that its service
 * handles it where it arrives. The second copies a call that this daemon has been given. */
control_writer *mail_begin(router *self, const char *service_name, uint32_t keys);
void mail_begin_copy(router *self, const service_call *call);

/* Sends it to a daemon, which may be this one, as a call of `caller`. The handler is as for
 * own_calls_send, and gets an unknown outcome if no reply comes in time. Without one, and only
 * then, it may go to MAIL_TO_OTHERS. */
void mail_send(router *self, uint64_t daemon, const char *caller, reply_handler *handler,
               void *context);

/* The listener for NOTICE_MAIL. */
void mail_on_notice(void *context, const char *text);

void mail_poll(router *self);
void mail_close(router *self);

#endif
