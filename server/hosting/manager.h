/* The session manager creates named sessions, ticks them on the workers at their deadlines, saves
 * them, reloads their code and ends them. Call it from the loop's thread. */
#ifndef SERVER_HOSTING_MANAGER_H
#define SERVER_HOSTING_MANAGER_H

#include "server/hosting/runner/runner.h"
#include "server/services/services.h"

typedef struct session_manager session_manager;
typedef struct session_host session_host;
typedef struct fleet fleet;

/* ---- The manager ---- */

/* Takes the state directory, the game and the port. The config must outlive the manager. Whatever
 * happens next, run the loop until it ends and then free the manager. */
session_manager *manager_open(uv_loop_t *loop, const manager_config *config, error *problem);

/* For adding transports, before manager_start. */
net *manager_net(const session_manager *self);

/* In a fleet: where the other daemons send players, as HOST:PORT and as the web port's URL. Each is
 * copied. NULL keeps the earlier one, and "" is none. */
void manager_advertise(session_manager *self, const char *udp, const char *web);

/* Creates the default session, and then those that were saved. It runs the loop until each is
 * running, has failed or is stuck. False if the default session fails. */
bool manager_start(session_manager *self, error *problem);

/* Starts the join timeout of a manager that awaits its allocation, unless that has started. */
void manager_expect_players(session_manager *self);

/* Admits no new player, and closes when the last has left or the time is up. A later call can only
 * bring that forward. In a fleet it also hands sessions over: see relocation.h. */
void manager_drain(session_manager *self, double timeout_s);

/* Gives every client the reason, and saves and ends every session, after which the loop ends. With
 * a journal, the clients may resume in the next process. */
void manager_close(session_manager *self, const char *reason);

/* False if a session's last save failed. */
bool manager_free(session_manager *self);

/* Loads the game's files again, and moves every session to them with its world and its players.
 * Unless all of them pass a dry run, none is moved. The request is optional. */
void manager_reload(session_manager *self, host_request *request);

/* The code that new sessions get. It lasts until the loop runs on. */
const loaded_game *manager_code(const session_manager *self);

/* Reloads that code with other text in one of its files. The text is written to the disk only once
 * it has passed the dry run. False, with nothing done, if another reload is under way. */
bool manager_reload_edited(session_manager *self, const game_file *file, const char *text,
                           host_request *request);

/* Calls `on_file` for each of the game's files now, and again after each reload, even one that
 * fails. */
void manager_report_files(session_manager *self, void (*on_file)(const char *path));

/* NULL without a state directory. Any thread may list it, until the loop ends. */
save_directory *manager_saves(const session_manager *self);

/* Each is NULL unless the store is shared. The fleet goes with the services. */
fleet *manager_fleet(const session_manager *self);
stored_saves *manager_stored_saves(const session_manager *self);

/* NULL once the last session of a closed manager has gone. */
services *manager_services(const session_manager *self);

/* Upper bounds, in seconds. */
#define MANAGER_TICK_BUCKETS 0.0001, 0.00025, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.1, 1
enum { MANAGER_TICK_BUCKET_COUNT = 10 };

/* Since the start, over all sessions. */
typedef struct manager_totals {
    uint64_t ticks, dropped_ticks, tick_ns;
    uint64_t ticks_by_duration[MANAGER_TICK_BUCKET_COUNT];
    uint64_t joins, refusals, redirects, bytes_sent, bytes_received;
    uint64_t failed_sessions, saves, failed_saves, reloads, failed_reloads;
    uint64_t matched, unmatched; /* requests for a quick match */
} manager_totals;

typedef struct manager_report {
    const manager_config *config;
    char game[TW_MAX_NAME + 1];
    double uptime_s;
    bool starting, reloading;
    bool lacks_lease;
    bool draining;            /* or closing */
    uint32_t players_in_play; /* connected, to sessions that are not stuck */
    uint32_t sessions, stuck, players, away;
    uint32_t listings, match_requests;
    uint64_t entities;
    net_stats port;
    manager_totals totals;
    const journal_totals *journal; /* NULL without one */
} manager_report;

manager_report manager_describe(const session_manager *self);

/* Spare threads run the other sessions, so a restart is worth it only if nobody is playing those.
 */
static inline bool manager_is_stuck(const manager_report *report)
{
    return report->stuck >= report->config->workers && !report->players_in_play;
}

/* ---- Its sessions ---- */

/* Use a host at once: the pointer lasts until the loop runs on. NULL if there is none. */
session_host *manager_find(const session_manager *self, const char *name);
session_host *manager_at(const session_manager *self, uint32_t index);

bool manager_check_name(const char *name, error *refusal);

/* Begins to create a session whose name is free, from its save if it has one. The settings are
 * copied and optional. A world job fails if the creation does. This also brings back a session that
 * was set aside. */
session_host *manager_create(session_manager *self, const char *name, const char *const *settings,
                             bool kept, error *refusal);

/* Disconnects the session's players, if it is running, and deletes its saves. Done when the name is
 * free. */
void manager_end(session_manager *self, const char *name, host_request *request);

/* As of the session's last job. */
typedef struct host_report {
    char name[TW_MAX_NAME + 1];
    session_stats stats;
    uint32_t entities;
    uint64_t last_tick_ns, dropped_ticks;
    uint64_t saved_tick;
    bool saved, paused, stuck;
    location_text stuck_where; /* valid while it is stuck */
} host_report;

host_report host_describe(const session_host *self);

/* Runs a world job between two ticks, when the session has time for it. */
void host_run_job(session_host *self, host_request *job);

/* Done when a save that was captured after this call is on the disk. */
void host_save(session_host *self, host_request *request);

/* Marks a session that has had no player yet as worth saving. */
void host_keep(session_host *self);

void host_pause(session_host *self, bool paused);

/* Pauses after this many more ticks, and is done then. */
void host_step(session_host *self, uint32_t ticks, host_request *request);

#endif
