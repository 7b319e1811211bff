#include "server/hosting/transfers/transfer.h"

#include "common/cli/clock.h"

void transfer_fail(transfer *self, const char *format, ...)
{
    if (!*self->failure.text)
        FORMAT_ARGUMENTS(self->failure.text, format);
}

bool transfer_is_overdue(const transfer *self)
{
    return clock_now_us() > self->call->started_us + microseconds(TRANSFER_MAX_WAIT_S);
}

bool transfer_check_host(const session_host *host, const char *name, error *problem)
{
    if (!host || host_is_closing(host) || host->report.stats.ended)
        return error_fail(problem, "the session %s is ending", name);
    return !(host->report.paused || host->report.stuck) ||
           error_fail(problem, "the session %s is %s", name,
                      host->report.paused ? "paused" : "stuck");
}

uint32_t transfer_takeover_steps(const handoff *party, const char *holder,
                                 character_step steps[HANDOFF_MAX_PARTY])
{
    uint32_t count = 0;
    for (const handoff_player *each = party->players; each < party->players + party->count; each++)
        if (each->has_row)
            steps[count++] =
                (character_step){ CHARACTER_SET_HOLDER, each->id, each->version, .holder = holder };
    return count;
}

/* A repeat of a hand-over that had its effect finds the rows as it would have left them. */
bool transfer_holds_rows(const handoff *party, const char *holder, const character_result *result)
{
    if (result->failure)
        return false;
    const handoff_player *first = party->players;
    while (!first->has_row)
        first++;
    character_row row = character_row_from_reply(result->rows[0]);
    return row.was_changed || (result->was_in_doubt && row.version == first->version + 1 &&
                               strcmp(row.holder, holder) == 0);
}

void transfer_raise_versions(handoff *party)
{
    for (uint32_t i = 0; i < party->count; i++)
        party->players[i].version += party->players[i].has_row;
}
