/* The service behind tw_find, and behind the `find` of clients. */
#ifndef SERVER_HOSTING_FINDING_DIRECTORY_SERVICE_H
#define SERVER_HOSTING_FINDING_DIRECTORY_SERVICE_H

#include "server/hosting/finding/directory.h"

/* Sets the manager's `directory`. Add it after the services that it calls. */
service *directory_service_create(session_manager *manager, error *problem);

#endif
