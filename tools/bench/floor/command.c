/* tickwire-bench floor: reads the options, runs the two processes and prints the results. */
#include "common/cli/options.h"
#include "protocol/wire/wire.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/floor/floor.h"
#include "tools/bot/descriptors.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET_BUFFER_BYTES = 4 << 20 };

typedef struct command {
    traffic load;
    double seconds;
    bool json;
} command;

static void read_command(command *self, int argc, char **argv)
{
    traffic *load = &self->load;
    const option_spec options[] = {
        { "clients", "N", "Clients", "1000", .count = &load->clients, .min = 1,
          .max = ENET_PROTOCOL_MAXIMUM_PEER_ID },
        { "rate", "N", "Ticks a second", "30", .count = &load->tick_rate, .min = 1,
          .max = WIRE_MAX_TICK_RATE },
        { "down-packets", "N", "Packets to each client on each tick, on average", "1",
          .number = &load->down_packets, .max = 64 },
        { "down-bytes", "N", "Bytes in each of those", "400", .count = &load->down_bytes, .min = 1,
          .max = WIRE_MAX_PACKET },
        { "up-bytes", "N", "Bytes from each client on each tick", "24", .count = &load->up_bytes,
          .min = 1, .max = WIRE_MAX_FROM_CLIENT },
        { "duration", "S", "Seconds to measure", "5", .number = &self->seconds, .min = 0.1,
          .max = 3600 },
        { "json", .help = "Print one JSON object", .flag = &self->json },
        { 0 },
    };
    options_parse(&(program_spec){ "tickwire-bench floor",
                                   "Measures a bare ENet server that only receives and sends.",
                                   options },
                  argc, argv);
}

static int report_failure(const error *problem)
{
    fprintf(stderr, "tickwire-bench: %s\n", problem->text);
    return EXIT_FAILURE;
}

/* The clients' process exits when the pipe closes, so it cannot outlive the server. */
static bool serve_with_load(const command *config, ENetHost *host, floor_result *result,
                            error *problem)
{
    int stop_pipe[2];
    pid_t child = pipe(stop_pipe) == 0 ? fork() : -1;
    if (child < 0)
        return error_fail(problem, "cannot start the load: %s", strerror(errno));
    if (child == 0) {
        close(stop_pipe[1]);
        bool finished = floor_load(&host->address, &config->load, stop_pipe[0], problem);
        _exit(finished ? EXIT_SUCCESS : report_failure(problem));
    }
    close(stop_pipe[0]);
    bool served = floor_serve(host, &config->load, config->seconds, result, problem);
    close(stop_pipe[1]);
    waitpid(child, NULL, 0);
    return served;
}

static bool measure(const command *config, floor_result *result, error *problem)
{
    ENetAddress loopback = { .host = ENET_HOST_TO_NET_32(INADDR_LOOPBACK) };
    ENetHost *host = enet_host_create(&loopback, config->load.clients, WIRE_CHANNELS, 0, 0);
    if (!host)
        return error_fail(problem, "cannot listen on loopback: %s", strerror(errno));
    enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    bool measured = serve_with_load(config, host, result, problem);
    enet_host_destroy(host);
    return measured;
}

int floor_benchmark(int argc, char **argv)
{
    command config = { 0 };
    read_command(&config, argc, argv);

    error problem;
    floor_result result;
    if (!descriptors_allow(config.load.clients, 1, &problem) ||
        !measure(&config, &result, &problem))
        return report_failure(&problem);

    double client_ticks = (double)result.ticks * config.load.clients;
    const figure figures[] = {
        { "clients", config.load.clients },
        { "ticks_per_second", (double)result.ticks / result.seconds },
        { "sent_per_client_per_tick", (double)result.sent / client_ticks },
        { "received_per_client_per_tick", (double)result.received / client_ticks },
        { "cpu_percent", 100 * result.cpu_seconds / result.seconds },
        { "us_per_client_per_tick", 1e6 * result.cpu_seconds / client_ticks },
        { 0 },
    };
    return figures_print(figures, config.json, &problem) ? EXIT_SUCCESS : report_failure(&problem);
}
