#include "server/hosting/host/host_journal.h"

static bool has_journal(const session_host *host)
{
    return host->runner.journal.writer && host->created;
}

/* The tick that will take the next inbox. */
static uint64_t next_tick(const session_host *host)
{
    return host->report.stats.tick + 1 + (host->with_worker && host->job.kind == JOB_TICK);
}

void host_journal_game_message(session_host *host, const message *item)
{
    if (has_journal(host))
        journal_writer_add_pending(host->runner.journal.writer,
                                   &(pending_message){ PENDING_GAME_MESSAGE, next_tick(host),
                                                       .payload = { item->data, item->size } });
}

static void add_handoff(session_host *host, pending_kind kind, uint64_t tick,
                        const handoff *contents)
{
    journal_writer *journal = host->runner.journal.writer;
    control_writer writer = { 0 };
    control_begin(&writer, "handoff", HANDOFF_KEYS);
    handoff_write(&writer, contents);
    if (writer.out_of_memory)
        journal_writer_stop(journal, ERROR_OUT_OF_MEMORY);
    else
        journal_writer_add_pending(
            journal, &(pending_message){ kind, tick, contents->transfer,
                                         .payload = { writer.bytes.items, writer.bytes.count } });
    control_writer_free(&writer);
}

/* After a crash, the party arrives without its connections. */
static void add_arrival(session_host *host, handoff contents)
{
    handoff_player party[HANDOFF_MAX_PARTY];
    for (uint32_t i = 0; i < contents.count; i++) {
        party[i] = contents.players[i];
        party[i].is_connected = false;
    }
    contents.players = party;
    add_handoff(host, PENDING_ARRIVAL, next_tick(host), &contents);
}

void host_journal_handoff(session_host *host, const handoff *contents)
{
    if (has_journal(host) && contents->kind == HANDOFF_ARRIVE)
        add_arrival(host, *contents);
    else if (has_journal(host) && contents->kind == HANDOFF_SETTLED)
        add_handoff(host, PENDING_SETTLED, next_tick(host), contents);
}

void host_journal_return(session_host *host, handoff_player player)
{
    if (has_journal(host))
        add_handoff(
            host, PENDING_WRITE, host->report.stats.tick,
            &(handoff){ HANDOFF_LEFT, .session = host->report.name, .players = &player, 1 });
}

/* The step is left out, since its worker may be adding to it. */
void host_journal_stuck(session_host *host)
{
    if (!has_journal(host) || host->job.kind != JOB_TICK)
        return;
    crash_note note = { 0 };
    location_find_player(&host->runner.activity.location, note.player);
    crash_note_write(journal_writer_folder(host->runner.journal.writer), &note);
}

/* A tick that failed has written a note of its own. */
void host_journal_unstuck(session_host *host)
{
    if (has_journal(host) && host->job.kind == JOB_TICK && host->job.complete)
        crash_note_remove(journal_writer_folder(host->runner.journal.writer));
}
