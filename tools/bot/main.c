/* tickwire-bot: plays any game with many clients, and reports how the server held up. */
#include "server/cli/options.h"
#include "tools/bot/descriptors.h"
#include "tools/bot/print.h"
#include "tools/bot/swarm.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct command {
    swarm_plan plan;
    bool json;
    char address[sizeof(host_port) + sizeof ":65535"];
} command;

static void read_command(command *self, int argc, char **argv)
{
    swarm_plan *plan = &self->plan;
    host_port server;
    option_span latency;
    double timeout_seconds;
    bool verify = false;
    const option_spec options[] = {
        { "server", "HOST:PORT", "The server to play on", .positional = true, .address = &server },
        { "clients", "N", "Clients in all", "10", .count = &plan->clients, .min = 1, .max = 50000 },
        { "sessions", "N", "Spread them over this many sessions, from bots-1 on", "1",
          .count = &plan->sessions, .min = 1, .max = 50000 },
        { "session", "NAME", "Join this session instead of the default",
          .text = &plan->client.session },
        { "duration", "S", "Seconds to play once all have joined", "10",
          .number = &plan->duration_seconds, .min = 0.1, .max = 1e7 },
        { "ramp", "N", "Clients that join each second", "250", .number = &plan->joins_per_second,
          .min = 0.01, .max = 1e6 },
        { "latency", "MS[-MS]", "Add to each client's round trip; a range is drawn from", "0",
          .span = &latency, .max = 5000 },
        { "jitter", "MS", "Vary the round trip by up to this much", "0",
          .count = &plan->client.jitter_ms, .max = 5000 },
        { "loss", "PERCENT", "Lose this share of packets in each direction", "0",
          .number = &plan->client.loss_percent, .max = 100 },
        { "timeout", "S", "Seconds of silence after which a client gives up", "5",
          .number = &timeout_seconds, .min = 0.1, .max = 3600 },
        { "seed", "N", "Decides the inputs and the simulated network", "1",
          .wide = &plan->client.seed },
        { "verify", .help = "Compare every mirror with the server's state", .flag = &verify },
        { "json", .help = "Print the report as one JSON object", .flag = &self->json },
        { 0 },
    };
    const program_spec program = {
        "tickwire-bot", "Plays any game with many clients, and reports how the server held up.",
        options
    };
    options_parse(&program, argc, argv);
    if (plan->sessions > plan->clients)
        options_refuse(&program, "--sessions %u needs at least as many --clients", plan->sessions);
    if (plan->sessions > 1 && plan->client.session)
        options_refuse(&program, "--session names one session, so it cannot go with --sessions");

    snprintf(self->address, sizeof self->address, "%s:%u", server.host, server.port);
    plan->client.address = self->address;
    plan->client.verify = verify;
    plan->client.timeout_ms = (uint32_t)(timeout_seconds * 1000);
    plan->min_latency_ms = latency.low;
    plan->max_latency_ms = latency.high;
    plan->show_progress = isatty(STDERR_FILENO);
}

int main(int argc, char **argv)
{
    command given = { 0 };
    read_command(&given, argc, argv);

    report result;
    error problem;
    if (!descriptors_allow(given.plan.clients, &problem) ||
        !swarm_run(&given.plan, &result, &problem)) {
        fprintf(stderr, "tickwire-bot: %s\n", problem.text);
        return EXIT_FAILURE;
    }

    if (!given.json)
        print_table(&result);
    bool printed = (!given.json || print_json(&result)) && fflush(stdout) == 0;
    if (!printed)
        perror("tickwire-bot: cannot write the report");
    print_problems(&result);
    return printed && report_passed(&result) ? EXIT_SUCCESS : EXIT_FAILURE;
}
