#include "server/hosting/host/waiting.h"

#include "protocol/wire/handshake.h"
#include "server/hosting/host/host_table.h"

enum { FIRST_NOTICE_US = 1000000, NOTICE_INTERVAL_US = 500000, MAX_WAIT_S = 120 };

static const char *reason_to_wait(const session_host *host)
{
    if (host->report.stuck)
        return "the session is stuck";
    if (host->unchecked || host->manager->starting || (host->busy && host->job.kind == JOB_CREATE))
        return "the session is starting";
    return host->report.paused ? "the session is paused" : "the session is busy";
}

/* A player who resumes has a player slot, and may wait for as long as those still connected. */
static bool has_waited_too_long(const message *open, uint64_t now_us)
{
    join_request request;
    return now_us >= open->time_us + microseconds(MAX_WAIT_S) &&
           join_read(open, &request, &(error){ 0 }) && !request.resuming;
}

/* A notice that does not fit in memory is left out, and the next takes its place. */
static void write_notice(const message *open, const char *reason, uint64_t now_us,
                         message_batch *outbox)
{
    if (has_waited_too_long(open, now_us)) {
        error refusal;
        error_fail_as(&refusal, TW_CAUSE_UNAVAILABLE, "%s, and did not take the player in %d s",
                      reason, MAX_WAIT_S);
        message_batch_add_reason(outbox, MESSAGE_CLOSE, open->connection, &refusal);
        return;
    }
    control_writer writer = { 0 };
    waiting_write(&writer, reason);
    message notice = control_as_message(&writer);
    notice.connection = open->connection;
    if (!writer.out_of_memory)
        message_batch_add(outbox, &notice);
    control_writer_free(&writer);
}

static void write_notices(const message_batch *inbox, const char *reason, uint64_t now_us,
                          message_batch *outbox)
{
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind == MESSAGE_OPEN && now_us >= item.time_us + FIRST_NOTICE_US)
            write_notice(&item, reason, now_us, outbox);
}

void waiting_write_notices(const session_host *host, uint64_t now_us, message_batch *outbox)
{
    /* A worker only reads its inbox, so this thread may read it too. */
    if (host->with_worker && host->job.kind == JOB_TICK)
        write_notices(&host->runner.inbox, reason_to_wait(host), now_us, outbox);
    write_notices(&host->next_inbox, reason_to_wait(host), now_us, outbox);
}

void waiting_notify(session_host *host, uint64_t now_us)
{
    if (!host->manager->net || !host->clients || now_us < host->next_notice_us)
        return;
    host->next_notice_us = now_us + NOTICE_INTERVAL_US;
    message_batch outbox = { 0 };
    waiting_write_notices(host, now_us, &outbox);
    if (outbox.bytes.count)
        net_send(host->manager->net, &outbox);
    message_batch_free(&outbox);
}
