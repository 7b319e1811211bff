/* tickwire-bot: plays any game with many clients, and reports how the server held up. */
#include "common/cli/descriptors.h"
#include "common/cli/options.h"
#include "tools/bot/drivers.h"
#include "tools/bot/load_test.h"
#include "tools/bot/output/html.h"
#include "tools/bot/output/json.h"
#include "tools/bot/output/print.h"
#include "tools/bot/output/summary.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_CLIENTS = 10, MAX_CLIENTS = 50000 };

typedef struct command {
    load_test_config config;
    option_span latency;
    option_list events;
    double timeout_seconds;
    bool verify, json;
    const char *server, *secret_path, *html_path;
} command;

static void check_command(const command *self, const program_spec *program)
{
    const load_test_config *config = &self->config;
    if (config->sessions > config->clients)
        options_refuse(program, "--sessions %u needs at least as many --clients", config->sessions);
    if (config->sessions > 1 && config->client.session)
        options_refuse(program, "--session names one session, so it cannot go with --sessions");
    if (config->client.find && (config->sessions > 1 || config->client.session))
        options_refuse(program, "--find chooses the session, so it cannot go with --session or "
                                "--sessions");
    if (config->step > config->clients)
        options_refuse(program, "--step %u needs at least as many --clients, the most to try",
                       config->step);
    if (config->light && self->verify)
        options_refuse(program, "--verify compares mirrors, and --light keeps none");
    if (config->client.ticket && self->secret_path)
        options_refuse(program, "give --ticket or --ticket-secret-file, not both");
    if (config->client.ticket &&
        (config->clients > 1 || config->churn_per_second > 0 || config->rejoin))
        options_refuse(program, "a --ticket is good for one login: for more clients, or for "
                                "--churn or --rejoin, give --ticket-secret-file");
    if (config->client.guest_key && (config->client.ticket || self->secret_path))
        options_refuse(program, "a player with a ticket is no guest, so it has no --guest-key");
}

static void complete_config(command *self, const program_spec *program)
{
    load_test_config *config = &self->config;
    error problem;
    for (const char *const *event = self->events.items; *event; event++)
        if (!event_rates_add(&config->events, *event, &problem))
            options_refuse(program, "bad --event '%.100s': %s", *event, problem.text);
    if (!target_parse(&config->target, self->server, &problem))
        options_refuse(program, "bad server '%.100s': %s", self->server, problem.text);
    if (!config->clients)
        config->clients = config->client.ticket ? 1 : DEFAULT_CLIENTS;
    config->client.address = config->target.address;
    config->client.verify = self->verify;
    config->client.timeout_ms = (uint32_t)(self->timeout_seconds * 1000);
    config->min_latency_ms = self->latency.low;
    config->max_latency_ms = self->latency.high;
    config->show_progress = isatty(STDERR_FILENO);
}

static option_spec limit_option(load_test_config *config, threshold_kind kind, const char *unit,
                                const char *help)
{
    config->limits[kind] = NAN;
    return (option_spec){ threshold_options[kind], unit, help, .number = &config->limits[kind],
                          .max = 1e9 };
}

static void read_command(command *self, int argc, char **argv)
{
    load_test_config *config = &self->config;
    const option_spec options[] = {
        { "server", "HOST:PORT",
          "The server to play on, or its web port as a URL such as ws://HOST:PORT",
          .positional = true, .text = &self->server },
        { "ca-file", "FILE", "For TLS, trust these certificates in place of the system's",
          .text = &config->target.ca_file },
        { "clients", "N", "Clients in all: 10 by default, or 1 with --ticket",
          .count = &config->clients, .min = 1, .max = MAX_CLIENTS },
        { "sessions", "N", "Spread them over this many sessions, from bots-1 on", "1",
          .count = &config->sessions, .min = 1, .max = MAX_CLIENTS },
        { "session", "NAME", "Join this session instead of the default",
          .text = &config->client.session },
        { "script", "FILE", "Play each client by this Lua file, instead of at random",
          .text = &config->script_path },
        { "light", .help = "Keep no mirror, so that each client costs the bot less",
          .flag = &config->light },
        { "threads", "N", "For the clients (default: one for each 1,000, up to one for each core)",
          .count = &config->threads, .min = 1, .max = DRIVERS_MAX },
        { "duration", "S", "Seconds to play once all have joined", "10",
          .number = &config->duration_seconds, .min = 0.1, .max = 1e7 },
        { "ramp", "N", "Clients that join each second", "250", .number = &config->joins_per_second,
          .min = 0.01, .max = 1e6 },
        { "step", "N", "Add this many clients at a time, and name the most that hold",
          .count = &config->step, .min = 1, .max = MAX_CLIENTS },
        { "churn", "N", "Clients that quit and join anew each second", "0",
          .number = &config->churn_per_second, .max = 1e4 },
        { "rejoin", .help = "A client that cannot resume joins anew, instead of failing",
          .flag = &config->rejoin },
        { "event", "NAME=RATE", "Each client sends this event so often a second; may be repeated",
          .list = &self->events },
        { "latency", "MS[-MS]", "Add to each client's round trip; a range is drawn from", "0",
          .span = &self->latency, .max = 5000 },
        { "jitter", "MS", "Vary the round trip by up to this much", "0",
          .count = &config->client.jitter_ms, .max = 5000 },
        { "loss", "PERCENT", "Lose this share of packets in each direction", "0",
          .number = &config->client.loss_percent, .max = 100 },
        { "timeout", "S", "Seconds of silence to wait, if the game keeps no player slot longer",
          "5", .number = &self->timeout_seconds, .min = 0.1, .max = 3600 },
        { "seed", "N", "Decides the inputs and the simulated network", "1",
          .wide = &config->client.seed },
        { "guest-key", "TEXT", "Be the same guests in each run: client N has the key TEXT-N",
          .text = &config->client.guest_key },
        { "login-token", "TEXT", "For the game to check; {} stands for the client's number",
          .text = &config->client.token },
        { "find", "JSON", "A request to the directory, such as '{\"match\": {}}'",
          .text = &config->client.find },
        { "client-version", "TEXT", "For the game to check",
          .text = &config->client.client_version },
        { "ticket", "JWT", "Join with this ticket", .text = &config->client.ticket },
        { "ticket-secret-file", "FILE", "Issue each client a ticket under this secret",
          .text = &self->secret_path },
        { "audience", "NAME", "The daemon's --name, for those tickets", "tickwire",
          .text = &config->audience },
        limit_option(config, MIN_TICKS, "N", "Fail below this many ticks a second"),
        limit_option(config, MAX_ROUND_TRIP, "MS", "Fail if the p99 of round trips is longer"),
        limit_option(config, MAX_CONNECT, "MS", "Fail if the p99 of times to connect is longer"),
        limit_option(config, MAX_LOSS, "PERCENT", "Fail if more snapshots are lost"),
        limit_option(config, MAX_LATE_INPUTS, "PERCENT", "Fail if more inputs miss their tick"),
        limit_option(config, MAX_DOWN, "BYTES",
                     "Fail if the mean client receives more each second"),
        { "verify", .help = "Compare every mirror with the server's state", .flag = &self->verify },
        { "json", .help = "Print the report as one JSON object", .flag = &self->json },
        { "html", "FILE", "Also write the report as a page with charts", .text = &self->html_path },
        { 0 },
    };
    const program_spec program = {
        "tickwire-bot", "Plays any game with many clients, and reports how the server held up.",
        options
    };
    options_parse(&program, argc, argv);
    complete_config(self, &program);
    check_command(self, &program);
}

static void print_error(void *context, const char *line)
{
    (void)context;
    fprintf(stderr, "tickwire-bot: %s\n", line);
}

/* With no result, it empties the file: a bad path then fails early, and a run that is killed
 * leaves no earlier run's verdict behind. */
static bool save_html(const command *self, const outcome *result, error *problem)
{
    if (!self->html_path)
        return true;
    FILE *page = fopen(self->html_path, "w");
    if (page && result)
        html_write(page, &self->config, result);
    bool written = page && !ferror(page);
    if (page && fclose(page) == 0 && written)
        return true;
    return error_fail(problem, "cannot write %.150s: %s", self->html_path, strerror(errno));
}

static bool print(const command *self, const outcome *result, error *problem)
{
    if (!self->json)
        print_table(result);
    return ((!self->json || print_json(result)) && fflush(stdout) == 0 && !ferror(stdout)) ||
           error_fail(problem, "cannot write the report: %s", strerror(errno));
}

/* One output that cannot be written does not cost the others. */
static bool write_reports(const command *self, const outcome *result)
{
    error problem;
    bool saved = save_html(self, result, &problem);
    if (!saved)
        print_error(NULL, problem.text);
    bool printed = print(self, result, &problem);
    if (!printed)
        print_error(NULL, problem.text);
    if (result->interrupted && !outcome_passed(result))
        fprintf(stderr, "tickwire-bot: interrupted, %u of %u joined\n", result->last.connected,
                result->last.clients);
    summary_list_problems(result, print_error, NULL);
    return saved && printed;
}

static bool allow_descriptors(const load_test_config *config, error *problem)
{
    const bot_transport *via = config->target.via;
    return descriptors_allow(config->clients, via ? via->descriptors : 1, problem);
}

int main(int argc, char **argv)
{
    descriptors_open_standard();
    signal(SIGPIPE, SIG_IGN);
    command args = { 0 };
    read_command(&args, argc, argv);

    static outcome result;
    error problem;
    bool done = (!args.secret_path ||
                 ticket_secret_read(&args.config.secret, args.secret_path, &problem)) &&
                allow_descriptors(&args.config, &problem) &&
                target_prepare(&args.config.target, &problem) && save_html(&args, NULL, &problem) &&
                load_test_run(&args.config, &result, &problem);
    if (!done)
        print_error(NULL, problem.text);
    bool passed = done && write_reports(&args, &result) && outcome_passed(&result);
    outcome_free(&result);
    target_release(&args.config.target);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
