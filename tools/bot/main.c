/* tickwire-bot: plays any game with many clients, and reports how the server held up. */
#include "common/cli/options.h"
#include "tools/bot/descriptors.h"
#include "tools/bot/json.h"
#include "tools/bot/page.h"
#include "tools/bot/print.h"
#include "tools/bot/remarks.h"
#include "tools/bot/swarm.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_CLIENTS = 10, MAX_CLIENTS = 50000 };

typedef struct command {
    swarm_plan plan;
    host_port server;
    option_span latency;
    option_list events;
    double timeout_seconds;
    bool verify, json;
    const char *secret_path, *page_path;
    char address[sizeof(host_port) + sizeof ":65535"];
} command;

static void check_command(const command *self, const program_spec *program)
{
    const swarm_plan *plan = &self->plan;
    if (plan->sessions > plan->clients)
        options_refuse(program, "--sessions %u needs at least as many --clients", plan->sessions);
    if (plan->sessions > 1 && plan->client.session)
        options_refuse(program, "--session names one session, so it cannot go with --sessions");
    if (plan->step > plan->clients)
        options_refuse(program, "--step %u needs at least as many --clients, the most to try",
                       plan->step);
    if (plan->client.ticket && self->secret_path)
        options_refuse(program, "give --ticket or --ticket-secret-file, not both");
    if (plan->client.ticket && (plan->clients > 1 || plan->churn_per_second > 0))
        options_refuse(program, "a --ticket is good for one login: for more clients, or for "
                                "--churn, give --ticket-secret-file");
}

static void complete_plan(command *self, const program_spec *program)
{
    swarm_plan *plan = &self->plan;
    error problem;
    for (const char *const *event = self->events.items; *event; event++)
        if (!chatter_add(&plan->events, *event, &problem))
            options_refuse(program, "bad --event '%.100s': %s", *event, problem.text);
    snprintf(self->address, sizeof self->address, "%s:%u", self->server.host, self->server.port);
    if (!plan->clients)
        plan->clients = plan->client.ticket ? 1 : DEFAULT_CLIENTS;
    plan->client.address = self->address;
    plan->client.verify = self->verify;
    plan->client.timeout_ms = (uint32_t)(self->timeout_seconds * 1000);
    plan->min_latency_ms = self->latency.low;
    plan->max_latency_ms = self->latency.high;
    plan->show_progress = isatty(STDERR_FILENO);
}

static option_spec limit_option(swarm_plan *plan, threshold_kind kind, const char *unit,
                                const char *help)
{
    plan->limits[kind] = NAN;
    return (option_spec){ threshold_options[kind], unit, help, .number = &plan->limits[kind],
                          .max = 1e9 };
}

static void read_command(command *self, int argc, char **argv)
{
    swarm_plan *plan = &self->plan;
    const option_spec options[] = {
        { "server", "HOST:PORT", "The server to play on", .positional = true,
          .address = &self->server },
        { "clients", "N", "Clients in all: 10 by default, or 1 with --ticket",
          .count = &plan->clients, .min = 1, .max = MAX_CLIENTS },
        { "sessions", "N", "Spread them over this many sessions, from bots-1 on", "1",
          .count = &plan->sessions, .min = 1, .max = MAX_CLIENTS },
        { "session", "NAME", "Join this session instead of the default",
          .text = &plan->client.session },
        { "duration", "S", "Seconds to play once all have joined", "10",
          .number = &plan->duration_seconds, .min = 0.1, .max = 1e7 },
        { "ramp", "N", "Clients that join each second", "250", .number = &plan->joins_per_second,
          .min = 0.01, .max = 1e6 },
        { "step", "N", "Add this many clients at a time, and name the most that hold",
          .count = &plan->step, .min = 1, .max = MAX_CLIENTS },
        { "churn", "N", "Clients that quit and join anew each second", "0",
          .number = &plan->churn_per_second, .max = 1e4 },
        { "event", "NAME=RATE", "Each client sends this event so often a second; may be repeated",
          .list = &self->events },
        { "latency", "MS[-MS]", "Add to each client's round trip; a range is drawn from", "0",
          .span = &self->latency, .max = 5000 },
        { "jitter", "MS", "Vary the round trip by up to this much", "0",
          .count = &plan->client.jitter_ms, .max = 5000 },
        { "loss", "PERCENT", "Lose this share of packets in each direction", "0",
          .number = &plan->client.loss_percent, .max = 100 },
        { "timeout", "S", "Seconds of silence to wait, if the game holds no seat for longer", "5",
          .number = &self->timeout_seconds, .min = 0.1, .max = 3600 },
        { "seed", "N", "Decides the inputs and the simulated network", "1",
          .wide = &plan->client.seed },
        { "ticket", "JWT", "Join with this ticket", .text = &plan->client.ticket },
        { "ticket-secret-file", "FILE", "Issue each client a ticket under this secret",
          .text = &self->secret_path },
        { "audience", "NAME", "The daemon's --name, for those tickets", "tickwire",
          .text = &plan->audience },
        limit_option(plan, MIN_TICKS, "N", "Fail below this many ticks a second"),
        limit_option(plan, MAX_ROUND_TRIP, "MS", "Fail if the p99 of round trips is longer"),
        limit_option(plan, MAX_CONNECT, "MS", "Fail if the p99 of times to connect is longer"),
        limit_option(plan, MAX_LOSS, "PERCENT", "Fail if more snapshots are lost"),
        limit_option(plan, MAX_LATE_INPUTS, "PERCENT", "Fail if more inputs miss their tick"),
        limit_option(plan, MAX_DOWN, "BYTES", "Fail if the mean client receives more each second"),
        { "verify", .help = "Compare every mirror with the server's state", .flag = &self->verify },
        { "json", .help = "Print the report as one JSON object", .flag = &self->json },
        { "html", "FILE", "Also write the report as a page with charts", .text = &self->page_path },
        { 0 },
    };
    const program_spec program = {
        "tickwire-bot", "Plays any game with many clients, and reports how the server held up.",
        options
    };
    options_parse(&program, argc, argv);
    complete_plan(self, &program);
    check_command(self, &program);
}

static void complain(void *context, const char *line)
{
    (void)context;
    fprintf(stderr, "tickwire-bot: %s\n", line);
}

/* With no result it only tries the file, so that a long run is not lost to a wrong path. */
static bool save_page(const command *self, const outcome *result, error *problem)
{
    if (!self->page_path)
        return true;
    FILE *page = fopen(self->page_path, result ? "w" : "a");
    if (page && result)
        page_write(page, &self->plan, result);
    bool written = page && !ferror(page);
    if (page && fclose(page) == 0 && written)
        return true;
    return error_fail(problem, "cannot write %.150s: %s", self->page_path, strerror(errno));
}

static bool print(const command *self, const outcome *result, error *problem)
{
    if (!self->json)
        print_table(result);
    bool printed = ((!self->json || print_json(result)) && fflush(stdout) == 0) ||
                   error_fail(problem, "cannot write the report: %s", strerror(errno));
    list_problems(result, complain, NULL);
    return printed;
}

int main(int argc, char **argv)
{
    command given = { 0 };
    read_command(&given, argc, argv);

    static outcome result;
    error problem;
    bool done = (!given.secret_path ||
                 ticket_secret_read(&given.plan.secret, given.secret_path, &problem)) &&
                descriptors_allow(given.plan.clients, &problem) &&
                save_page(&given, NULL, &problem) && swarm_run(&given.plan, &result, &problem) &&
                print(&given, &result, &problem) && save_page(&given, &result, &problem);
    if (!done)
        complain(NULL, problem.text);
    bool passed = done && outcome_passed(&result);
    outcome_free(&result);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
