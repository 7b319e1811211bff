/* The manager's hosts: adds them, finds them by name, and removes them. */
#ifndef SERVER_HOSTING_HOST_HOST_TABLE_H
#define SERVER_HOSTING_HOST_HOST_TABLE_H

#include "server/hosting/host/manager_state.h"

/* Adds a host that has no session yet. */
session_host *host_table_add(session_manager *self, const char *name, const char *const *settings,
                             host_origin origin, error *refusal);

/* The same for a session that is to be created, if there may be another of that name. */
session_host *host_table_create(session_manager *self, const char *name,
                                const char *const *settings, host_origin origin, error *refusal);

/* Whether a guest at this address may start one more session. Zero always may. */
bool host_table_check_guest(const session_manager *self, uint64_t address, error *refusal);

/* For a resume: the host that its login was transferred to, or NULL. */
session_host *host_table_find_moved(const session_manager *self, const join_request *join);

/* Whether the session is running or saved. In a fleet, ask placement.h instead. */
bool host_table_check_exists(const session_manager *self, const char *name, error *refusal);

/* Calls the callback of manager_report_files, if there is one. */
void host_table_report_files(const session_manager *self, const game_files *files);

/* Frees the name. The host is still counted until its session and its timer are gone. */
void host_table_free_name(session_manager *self, session_host *host);

/* After that, once its session has made its last call. */
void host_table_remove(session_manager *self, const session_host *host);

/* Whether there is a host of this name between those two. */
bool host_table_is_destroying(const session_manager *self, const char *name);

/* The host of the session that made the call, or NULL if it is being destroyed. */
session_host *host_table_caller(const service_call *call);

/* Lets the loop end, once a closed manager has no host and no reload left. */
void host_table_finish_if_closed(session_manager *self);

#endif
