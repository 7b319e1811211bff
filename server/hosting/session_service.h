/* The service by which one session reaches others. It runs on the loop's thread. A call's
 * "operation" is one of:
 *
 *     "create"   with "settings", and optionally "session"; the reply's body is the name.
 *                With "only_new", one that exists is a conflict. With "for_client", a failure does
 *                not quote the game
 *     "send"     with "session", "kind" and "value"
 *     "publish"  with "topic", "kind" and "value"
 */
#ifndef SERVER_HOSTING_SESSION_SERVICE_H
#define SERVER_HOSTING_SESSION_SERVICE_H

#include "server/hosting/host/host_table.h"

service *session_service_create(session_manager *manager, error *problem);

#endif
