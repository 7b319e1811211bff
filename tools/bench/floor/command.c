/* tickwire-bench floor: reads the options, runs the two processes and prints the results. */
#include "common/cli/descriptors.h"
#include "common/cli/options.h"
#include "protocol/wire/wire.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/floor/floor.h"

#include <errno.h>
#include <sodium.h>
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
        { "clients", "N", "Clients", "1000", .count = &load->clients, .min = 1, .max = 50000 },
        { "rate", "N", "Ticks a second", "30", .count = &load->tick_rate, .min = 1,
          .max = WIRE_MAX_TICK_RATE },
        { "down-packets", "N", "Packets to each client on each tick, on average", "1",
          .number = &load->down_packets, .max = 64 },
        { "down-bytes", "N", "Bytes in each of those", "400", .count = &load->down_bytes, .min = 1,
          .max = WIRE_MAX_PACKET },
        { "up-bytes", "N", "Bytes in each packet from a client", "24", .count = &load->up_bytes,
          .min = 1, .max = WIRE_MAX_PACKET },
        { "up-packets", "N", "Packets from each client on each tick, on average", "1",
          .number = &load->up_packets, .min = 0.01, .max = 64 },
        { "duration", "S", "Seconds to measure", "5", .number = &self->seconds, .min = 0.1,
          .max = 3600 },
        { "json", .help = "Print one JSON object", .flag = &self->json },
        { 0 },
    };
    options_parse(&(program_spec){ "tickwire-bench floor",
                                   "Measures a server that only moves encrypted datagrams.",
                                   options },
                  argc, argv);
}

/* The clients' process exits when the pipe closes, so it cannot outlive the server. */
static bool serve_with_load(const command *config, int socket, const net_address *address,
                            floor_result *result, error *problem)
{
    int stop_pipe[2];
    pid_t child = pipe(stop_pipe) == 0 ? fork() : -1;
    if (child < 0)
        return error_fail(problem, "cannot start the load: %s", strerror(errno));
    if (child == 0) {
        close(stop_pipe[1]);
        bool finished = floor_play(address, &config->load, stop_pipe[0], problem);
        if (!finished)
            fprintf(stderr, "tickwire-bench: %s\n", problem->text);
        _exit(finished ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(stop_pipe[0]);
    bool served = floor_serve(socket, &config->load, config->seconds, result, problem);
    close(stop_pipe[1]);
    waitpid(child, NULL, 0);
    return served;
}

static bool measure(const command *config, floor_result *result, error *problem)
{
    if (sodium_init() < 0)
        return error_fail(problem, "cannot start libsodium");
    net_address address = NET_ADDRESS_V4(127, 0, 0, 1);
    int socket = socket_open_bound(&address, SOCK_DGRAM);
    if (socket < 0)
        return error_fail(problem, "cannot listen on loopback: %s", strerror(errno));
    setsockopt(socket, SOL_SOCKET, SO_RCVBUF, &(int){ SOCKET_BUFFER_BYTES }, sizeof(int));
    bool measured = serve_with_load(config, socket, &address, result, problem);
    close(socket);
    return measured;
}

bool floor_benchmark(int argc, char **argv, error *problem)
{
    command config = { 0 };
    read_command(&config, argc, argv);

    floor_result result;
    if (!descriptors_allow(config.load.clients, 1, problem) || !measure(&config, &result, problem))
        return false;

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
    return figures_print(figures, config.json, problem);
}
