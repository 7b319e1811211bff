#include "tools/bot/output/headline.h"

#include <stdio.h>

/* Each of these sets a clause for the headline, and returns false, if it has something to say. */

static bool check_faults(const outcome *result, error *clause)
{
    static const char *const endings[BOT_STATES] = {
        [BOT_FAILED] = "could not join",
        [BOT_DROPPED] = "lost the connection",
        [BOT_STALLED] = "stopped receiving ticks",
        [BOT_SCRIPT_ERROR] = "had an error in the script",
    };
    const report *last = &result->last;
    if (last->mismatches)
        return error_fail(clause, "a mirror was wrong");
    for (bot_state state = BOT_STATES - 1; state >= BOT_FAILED; state--)
        if (last->in_state[state])
            return error_fail(clause, "%u of %u clients %s", last->in_state[state], last->clients,
                              endings[state]);
    const script_check *check = script_results_failed_check(&result->scripted);
    if (check)
        return error_fail(clause, "the check '%s' failed", check->name);
    for (uint32_t i = 0; i < result->threshold_count; i++) {
        const threshold *row = &result->thresholds[i];
        if (!row->held)
            return error_fail(clause, "--%s %g %s", row->option, row->limit,
                              row->clients ? "was broken" : "could not be checked");
    }
    return !last->verifying || last->verified || error_fail(clause, "--verify compared nothing");
}

static bool check_reservations(const report *last, error *clause)
{
    if (last->fell_behind)
        return error_fail(clause, "the server%s fell behind, at %.1f of %u ticks a second",
                          report_is_bottleneck(last) ? " or the overloaded bot" : "",
                          last->lagging_ticks_per_second, last->tick_rate);
    if (last->longest_stall_seconds > 0)
        return error_fail(clause, "the server stalled for %.1f s", last->longest_stall_seconds);
    return !report_is_bottleneck(last) || error_fail(clause, "the bot itself was overloaded");
}

static verdict headline_interrupted(const outcome *result, char *headline)
{
    const report *last = &result->last;
    error clause = { 0 };
    bool faulty =
        last->failure_count || last->mismatches || script_results_failed_check(&result->scripted);
    if (result->stepped && outcome_passed(result))
        error_set(&clause, "at least %u clients held", outcome_capacity(result));
    else if (result->stepped && !faulty)
        error_set(&clause, "no step had ended");
    else if (faulty || last->connected == last->clients)
        faulty = !check_faults(result, &clause);
    if (!*clause.text)
        check_reservations(last, &clause);
    snprintf(headline, HEADLINE_CAPACITY, "Interrupted, %u of %u joined%s%.150s", last->connected,
             last->clients, *clause.text ? ": " : "", clause.text);
    return faulty ? VERDICT_BAD : VERDICT_QUALIFIED;
}

static verdict headline_capacity(const outcome *result, char *headline)
{
    const report *last = &result->last;
    uint32_t capacity = outcome_capacity(result);
    error clause = { 0 };
    if (!outcome_capacity_is_lower_bound(result)) {
        check_faults(result, &clause);
        snprintf(headline, HEADLINE_CAPACITY,
                 "The server held %u clients; in the next step, %.150s", capacity, clause.text);
        bool server_failed = last->in_state[BOT_DROPPED] || last->in_state[BOT_STALLED];
        return server_failed ? VERDICT_QUALIFIED : VERDICT_GOOD;
    }
    bool clean = check_reservations(last, &clause);
    snprintf(headline, HEADLINE_CAPACITY, "At least %u clients held%s%.150s", capacity,
             clean ? ": no step broke" : ", but ", clause.text);
    return clean ? VERDICT_GOOD : VERDICT_QUALIFIED;
}

verdict headline_write(const outcome *result, char headline[HEADLINE_CAPACITY])
{
    if (result->interrupted)
        return headline_interrupted(result, headline);
    error clause = { 0 };
    if (!outcome_passed(result)) {
        check_faults(result, &clause);
        snprintf(headline, HEADLINE_CAPACITY, "Failed: %.150s", clause.text);
        return VERDICT_BAD;
    }
    if (result->stepped)
        return headline_capacity(result, headline);
    bool clean = check_reservations(&result->last, &clause);
    snprintf(headline, HEADLINE_CAPACITY, "Passed%s%.150s", clean ? "" : ", but ", clause.text);
    return clean ? VERDICT_GOOD : VERDICT_QUALIFIED;
}
