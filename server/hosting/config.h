/* How the daemon hosts its sessions. docs/hosting.md explains the members that are options. */
#ifndef SERVER_HOSTING_CONFIG_H
#define SERVER_HOSTING_CONFIG_H

#include "server/net/net.h"
#include "server/services/http.h"

#define DEFAULT_SESSION_NAME "default"

typedef struct replay_config {
    const char *file; /* optional: a recording, which takes the place of the default session */
    uint64_t from_tick;
    double speed, delay_s;
} replay_config;

typedef struct manager_config {
    const char *game;
    struct loaded_game *code;    /* optional: that game, if it is loaded already */
    const char *const *settings; /* "key=value", ended by NULL */
    uint64_t seed;
    bool fixed_seed; /* otherwise it is only for the first world, and each later one gets its own */
    host_port listen;
    connections_config port; /* without its callbacks */
    const char *state_dir;   /* optional */
    bool journal;            /* needs the state directory */
    const char *store;       /* optional: the address of its database */
    double lease_s;          /* if a fleet shares that */
    const char *record_dir;  /* optional */
    bool records_all;
    uint32_t max_recording_mib;
    replay_config replay;
    http_config http;
    uint32_t workers;
    uint32_t max_sessions, max_entities, max_saves;
    uint32_t guest_days; /* for which an absent guest's character is kept; zero for ever */
    double autosave_s;   /* zero for never */
    double empty_timeout_s, stuck_timeout_s, drain_timeout_s, join_timeout_s;
    double dry_run_timeout_s;
    bool exit_when_empty;
    bool awaits_allocation; /* the join timeout starts only with manager_expect_players */
    const char *program;    /* whose `main` calls dry_run_child_main; by default this one */
} manager_config;

static inline uint64_t microseconds(double seconds)
{
    return (uint64_t)(seconds * 1e6);
}

#endif
