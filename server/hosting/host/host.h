/* What the loop's thread keeps for a session: its clients, its schedule and the requests that wait
 * for it. Other threads are lent only `saving` and the last group of members. */
#ifndef SERVER_HOSTING_HOST_HOST_H
#define SERVER_HOSTING_HOST_HOST_H

#include "common/base/map.h"
#include "server/calls/handoff.h"
#include "server/hosting/host/dispatcher.h"
#include "server/hosting/host/job.h"
#include "server/hosting/host/pacer.h"
#include "server/hosting/manager.h"

/* Each overrules those before it. */
typedef enum host_state {
    HOST_RUNNING,
    HOST_SUSPENDING, /* empty for too long: saved as dormant, unless someone joins meanwhile */
    HOST_STOPPING,   /* with the daemon: it is saved */
    HOST_FAILING,    /* its saves stay as they are */
    HOST_ENDING,     /* its saves are deleted */
} host_state;

/* Who asked for the session. */
typedef enum host_origin { ORIGIN_STARTUP, ORIGIN_JOIN, ORIGIN_GAME, ORIGIN_OPERATOR } host_origin;

typedef enum saving_stage {
    SAVING_IDLE,
    SAVING_PREPARES, /* on libuv's pool */
    SAVING_AWAITS_CAPTURE,
    SAVING_AWAITS_STORE, /* for the characters that left before the capture */
    SAVING_WRITES,       /* on libuv's pool */
    SAVING_ERASES,       /* on libuv's pool */
} saving_stage;

/* A session has one save under way at a time. */
typedef struct host_saving {
    saving_stage stage;
    bool wanted;
    bool final_started; /* the last save or the delete, as the host's state calls for */
    uint64_t next_autosave_us;
    request_queue waiting, served; /* for the next capture; for the one that is being written */
    uv_after_work_cb after_write;

    /* These belong to the thread that is doing the current stage. */
    uv_work_t work;
    size_t size_estimate;
    captured_world world;
    bool dormant;
} host_saving;

struct session_host {
    session_manager *manager;
    host_report report;
    host_state state;
    host_origin origin;
    uint64_t guest_address; /* of the guest who started it, as in `admission`; or zero */
    uint64_t added_us;
    bool created;     /* its session has been */
    bool provisional; /* a join or a game made it, and it has never had a player: it is not worth a
                         save */
    loaded_game *code;

    message_batch next_inbox;
    size_t service_bytes; /* of the replies, game messages and handoffs in it */
    uint32_t clients;
    uint64_t next_notice_us; /* to those that wait for a welcome */
    uint64_t last_client_us; /* when it last had one */
    bool empty;              /* it has no client, and the game has been told */
    bool lost_message; /* a CLOSE or a reply did not fit in memory, so the session cannot go on */
    service_caller caller;

    hash_map moved_logins; /* those that came by a transfer, whose resume tokens name another */
    uint32_t in_transit;   /* parties that have left its world, but whose clients it still has */
    uint32_t unchecked;    /* checks of restored characters, for which its first tick waits */
    uint64_t
        successor; /* in a fleet: the daemon that gets it after HOST_STOPPING, or zero for any */
    uint64_t leaving_since_us; /* when a drain gave it that successor */
    bool is_being_destroyed;
    session_host *next_destroying;

    struct queued_listing *listing; /* while it has a label */

    uv_timer_t timer;
    pacer pacer;
    bool tick_due;
    bool may_run_job; /* no other job has run since the last tick */
    uint32_t steps;   /* ticks to run although it is paused */
    uint32_t steps_asked, steps_run;
    uint64_t logged_drops, logged_drops_us;
    request_queue world_jobs, after_tick, after_steps, after_end;
    host_saving saving;

    bool busy;        /* from the start of a job until its result has been handled */
    bool with_worker; /* which then owns what follows, except for the runner's shared members */
    dispatched_job dispatched;
    runner_job job;
    session_runner runner;
    net *lent_net; /* for a tick */
    prepared_packets packets;
    uint64_t tick_cost_ns; /* the last one's, with sending */
};

#define host_log(host, ...) runner_log(&(host)->runner, __VA_ARGS__)

/* It will not tick again, whatever happens. */
static inline bool host_is_closing(const session_host *self)
{
    return self->state > HOST_SUSPENDING;
}

/* NULL when memory runs out. The arguments are runner_init's. */
session_host *host_create(const char *name, const manager_config *config, const executor *pool,
                          const char *const *settings);
void host_free(session_host *self);

/* The runner, which the loop's thread may use only between jobs. */
session_runner *host_runner(session_host *self);

/* For how long a worker has been on its job. Zero between jobs. */
double host_job_seconds(const session_host *self);

/* Each adds to the next tick's inbox, and is false if there is no space. */
bool host_admit(session_host *self, const admission *request, error *refusal);
bool host_deliver(session_host *self, const message *item);
bool host_deliver_game_message(session_host *self, const message *item, error *refusal);

/* The same, but there is always space. False if the session will not tick again. */
bool host_deliver_handoff(session_host *self, const handoff *contents);

/* A tick that is running may end the session, which then never reads its next inbox. This answers
 * the request after such a tick, or at once if there is none or `self` is NULL. The watchdog fails
 * a wait that is long. */
void host_await_tick(session_host *self, host_request *request);

/* For a call that must not fail, when memory runs out: fails its session too. */
void host_lose_call(service_call *call);

/* For a connection that has been given to another host. */
void host_move_client(session_host *from, session_host *to);

/* A resume looks for its login here first. Zero is no login. */
void host_remember_login(session_host *self, uint64_t login);
void host_forget_login(session_host *self, uint64_t login);
bool host_has_login(const session_host *self, uint64_t login);

/* Answers the requests to step. Unless all their ticks have run, they fail with `cause`. */
void host_finish_steps(session_host *self, const char *cause);

/* Gives the runner what has arrived, for the tick that is about to start. */
void host_swap_inboxes(session_host *self);

#endif
