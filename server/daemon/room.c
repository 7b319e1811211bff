#include "server/daemon/room.h"

#include "server/cli/clock.h"
#include "server/cli/log.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Mail piles up only while a session is stuck. Past this, only a CLOSE is taken. */
enum { MAX_ARRIVAL_BYTES = 8 << 20 };

bool room_name_is_valid(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return false;
    return isalnum((unsigned char)*name);
}

static void log_for_session(void *context, session_log_level level, const char *line)
{
    const room *self = context;
    log_write(level == SESSION_WARNING ? LOG_WARNING : LOG_INFO, "session %s: %s", self->name,
              line);
}

static uint64_t read_stopwatch_ns(void *context)
{
    (void)context;
    return clock_now_ns();
}

room *room_create(const char *name, const session_config *config)
{
    room *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    snprintf(self->name, sizeof self->name, "%s", name);
    self->config = *config;
    self->config.log = log_for_session;
    self->config.stopwatch_ns = read_stopwatch_ns;
    self->config.context = self;
    return self;
}

void room_free(room *self)
{
    mailbag_free(&self->arrivals);
    mailbag_free(&self->inbox);
    mailbag_free(&self->outbox);
    free(self);
}

void room_work(room *self)
{
    switch (self->job) {
    case ROOM_CREATE:
        self->session = session_create(&self->config, &self->problem);
        self->failed = !self->session;
        break;
    case ROOM_TICK:
        mailbag_clear(&self->outbox);
        self->failed = !session_tick(self->session, clock_now_us(), &self->inbox, &self->outbox,
                                     &self->problem);
        break;
    case ROOM_DESTROY:
        if (self->session)
            session_destroy(self->session);
        self->session = NULL;
        break;
    }
}

static bool is_backed_up(const room *self)
{
    return self->arrivals.bytes.count > MAX_ARRIVAL_BYTES;
}

bool room_admit(room *self, const net_applicant *applicant, error *refusal)
{

    letter open = { LETTER_OPEN, applicant->connection, applicant->time_us, &applicant->join,
                    sizeof applicant->join };
    if (is_backed_up(self) || !mailbag_post(&self->arrivals, &open))
        return error_fail(refusal, "the session is too far behind to take a player");
    self->clients++;
    return true;
}

bool room_deliver(void *owner, const letter *item)
{
    room *self = owner;
    if (item->kind == LETTER_CLOSE || item->kind == LETTER_LOST) {
        self->clients--;
        self->occupied_us = item->time_us;
        self->mail_lost |= !mailbag_post(&self->arrivals, item);
        return true;
    }
    bool posted = !is_backed_up(self) && mailbag_post(&self->arrivals, item);
    return posted || item->kind == LETTER_UNRELIABLE;
}

void room_take_arrivals(room *self)
{
    mailbag spent = self->inbox;
    self->inbox = self->arrivals;
    self->arrivals = spent;
    mailbag_clear(&self->arrivals);
}
