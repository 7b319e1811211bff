/* What a daemon knows of the fleet that shares its store: its own lease, the other daemons, and
 * their notices. heartbeat.h keeps it up to date. Use it from the loop's thread. */
#ifndef SERVER_HOSTING_FLEET_FLEET_H
#define SERVER_HOSTING_FLEET_FLEET_H

#include "server/hosting/manager.h"
#include "server/services/own_calls.h"

enum { FLEET_MAX_CONTACT = 1023 };

/* What players are told. */
#define FLEET_NO_LEASE ((const error){ "the server has lost its database", TW_CAUSE_UNAVAILABLE })

/* As it described itself at its last renewal. */
typedef struct fleet_daemon {
    uint64_t id;
    uint32_t players, max_players, sessions, max_sessions;
    bool draining;
    bool is_responsive; /* it has renewed its lease lately */
    char contact[FLEET_MAX_CONTACT + 1];

    uint64_t renewals, lease_us;
    uint64_t unchanged_since_us; /* by this daemon's clock */
} fleet_daemon;

typedef ARRAY(fleet_daemon) fleet_daemons;

/* For one more session, with that many players. */
static inline bool fleet_daemon_has_room(const fleet_daemon *self, uint32_t players)
{
    return self->is_responsive && !self->draining && self->sessions < self->max_sessions &&
           self->players + players <= self->max_players;
}

/* After each connection to the store the text is NULL, since notices may have been missed. */
typedef void notice_listener(void *context, const char *text);

typedef struct fleet_listener {
    const char *subject;
    notice_listener *on_notice;
    void *context;
} fleet_listener;

typedef ARRAY(char *) notice_list;

/* The keys of FLEET_RELEASE. */
typedef struct session_release {
    char session[TW_MAX_NAME + 1];
    uint64_t run, successor;
    bool goes_on;
} session_release;

typedef ARRAY(session_release) session_releases;

struct fleet {
    service base; /* it takes no calls, but is closed with the services */
    session_manager *manager;
    own_calls calls;
    uint64_t id;
    uint64_t lease_end_us;
    char contact[FLEET_MAX_CONTACT + 1];
    fleet_daemons daemons; /* by id, with this one */
    ARRAY(fleet_listener) listeners;

    uv_async_t notice_signal;
    uv_mutex_t lock; /* of the notices */
    notice_list notices;
    bool has_missed_notices;

    /* heartbeat.c's. */
    uv_timer_t timer;
    uint64_t renewal_sent_us, survey_sent_us;
    uint64_t trusted_until_us; /* a survey after this follows a gap, in which leases do not count */
    bool is_renewing, is_surveying, wants_survey, has_lapsed;

    /* adoption.c's. */
    uint64_t orphans_since_us;
    uint64_t next_give_up_us; /* on sessions that were placed here, and never started */

    session_releases postponed; /* ownership.c's */
};

/* Takes a lease, adds itself to the services after the store, and sets the manager's `fleet`. */
bool fleet_join(session_manager *manager, service *store, error *problem);

static inline uint64_t fleet_id(const fleet *self)
{
    return self ? self->id : 0;
}

/* A daemon with no fleet needs none, so this is true for NULL. */
bool fleet_has_lease(const fleet *self);

/* NULL past the last, or if there is none. A pointer lasts until the loop runs on. */
const fleet_daemon *fleet_at(const fleet *self, uint32_t index);
const fleet_daemon *fleet_find(const fleet *self, uint64_t id);

/* A text that the other daemons will see in `contact`. It is copied. */
void fleet_set_contact(fleet *self, const char *text);

/* For the notices of database_notify. The subject is not copied. False if memory runs out. */
bool fleet_listen(fleet *self, const char *subject, notice_listener *on_notice, void *context);

/* Starts a call for one of the store's operations, which has `keys` entries of its own. */
control_writer *fleet_begin_call(fleet *self, const char *operation, uint32_t keys);

#endif
