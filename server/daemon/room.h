/* A session as the daemon holds it: with a name, mail and the job that a worker does for it. */
#ifndef SERVER_DAEMON_ROOM_H
#define SERVER_DAEMON_ROOM_H

#include "server/daemon/pacer.h"
#include "server/net/net.h"
#include "server/session/session.h"
#include "server/workers/workers.h"

typedef enum room_job { ROOM_CREATE, ROOM_TICK, ROOM_DESTROY } room_job;

typedef struct room {
    char name[TW_MAX_NAME + 1];
    struct rooms *table;

    /* The loop thread's. */
    mailbag arrivals; /* the next tick's inbox */
    uint32_t clients;
    uint64_t occupied_us; /* when it last had a client */
    bool mail_lost;       /* a CLOSE could not be posted, so the session would keep a ghost */
    bool busy;            /* with a worker */
    uv_timer_t timer;
    pacer pacer;
    uint64_t dropped_ticks, reported_ticks, reported_us;

    /* The worker's while the room is busy, and otherwise the loop thread's. */
    room_job job;
    workers_task task;
    session_config config;
    session *session;
    mailbag inbox, outbox;
    bool failed;
    error problem;
    struct room *next_done;
} room;

/* Names are kept to what is safe in a log, a URL and a file name. */
bool room_name_is_valid(const char *name);

/* A room without its session yet. NULL when memory runs out. */
room *room_create(const char *name, const session_config *config);
void room_free(room *self);

/* Does the job, on any thread, and sets `failed`. */
void room_work(room *self);

/* Posts the client's OPEN. */
bool room_admit(room *self, const net_applicant *applicant, error *refusal);

/* The net's `deliver`, whose owner is a room. */
bool room_deliver(void *owner, const letter *item);

/* Turns what has arrived into the inbox of the next tick. */
void room_take_arrivals(room *self);

#endif
