#include "tools/bot/output/summary.h"

#include <inttypes.h>
#include <stdio.h>

void summary_list_activity(const report *last, line_writer *write, void *context)
{
    const struct {
        const char *what;
        uint64_t count;
        const char *unit;
    } activities[] = {
        { "Clients left and joined anew", last->rejoins, "times" },
        { "Connections were lost and resumed", last->resumes, "times" },
        { "Clients sent", last->events_sent, "events" },
    };
    for (size_t i = 0; i < COUNT_OF(activities); i++) {
        char line[80];
        snprintf(line, sizeof line, "%s %" PRIu64 " %s.", activities[i].what, activities[i].count,
                 activities[i].unit);
        if (activities[i].count)
            write(context, line);
    }
    if (last->longest_stall_seconds > 0) {
        char line[80];
        snprintf(line, sizeof line, "A session went %.1f s without a tick.",
                 last->longest_stall_seconds);
        write(context, line);
    }
}

static void list_threshold(const threshold *row, line_writer *write, void *context)
{
    char line[160];
    if (row->clients)
        snprintf(line, sizeof line, "--%s %g was broken: %u client%s measured %g", row->option,
                 row->limit, row->clients, row->clients == 1 ? "" : "s", row->measured);
    else
        snprintf(line, sizeof line, "--%s %g could not be checked: the clients measured nothing",
                 row->option, row->limit);
    write(context, line);
}

static void list_check(const script_check *row, line_writer *write, void *context)
{
    char line[2 * sizeof(error)];
    snprintf(line, sizeof line,
             "the check '%s' failed %" PRIu64 " of %" PRIu64 " times, first for %s", row->name,
             row->failed, row->failed + row->passed, row->first_failure.text);
    write(context, line);
}

void summary_list_problems(const outcome *result, line_writer *write, void *context)
{
    const report *last = &result->last;
    char line[2 * sizeof(error)];
    for (uint32_t i = 0; i < last->failure_count; i++) {
        const failure *row = &last->failures[i];
        snprintf(line, sizeof line, "%u client%s: %s", row->clients, row->clients == 1 ? "" : "s",
                 row->reason.text);
        write(context, line);
    }
    for (uint32_t i = 0; i < result->scripted.checks.count; i++)
        if (result->scripted.checks.items[i].failed)
            list_check(&result->scripted.checks.items[i], write, context);
    for (uint32_t i = 0; last->connected && i < result->threshold_count; i++)
        if (!result->thresholds[i].held)
            list_threshold(&result->thresholds[i], write, context);
    if (last->mismatches) {
        snprintf(line, sizeof line, "mirrors were wrong %" PRIu64 " times, such as: %s",
                 last->mismatches, last->mismatch.text);
        write(context, line);
    }
    if (last->verifying && last->verified == 0 && !last->failure_count)
        write(context, "--verify compared nothing: play for longer, with entities in view");
    if (report_is_bottleneck(last)) {
        snprintf(line, sizeof line,
                 "the bot itself was busy %.0f%% of the time, so these figures understate the "
                 "server: try --light, more --threads, or more machines",
                 last->busy_percent);
        write(context, line);
    }
}
