/* The benchmark's clients. As in tickwire-bot, they block on their sockets and spread their sends
 * over the tick. Both affect how much kernel time the server is charged. */
#include "tools/bench/floor/floor.h"

#include "common/base/array.h"
#include "common/cli/clock.h"
#include "protocol/wire/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static bool add_to_poller(int poller, int descriptor, ENetHost *host)
{
    struct epoll_event event = { .events = EPOLLIN, .data.ptr = host };
    return epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static bool connect_clients(ENetHost **hosts, uint32_t count, const ENetAddress *server, int poller)
{
    for (uint32_t i = 0; i < count; i++) {
        hosts[i] = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
        if (!hosts[i] || !enet_host_connect(hosts[i], server, WIRE_CHANNELS, 0) ||
            !add_to_poller(poller, hosts[i]->socket, hosts[i]))
            return false;
    }
    return true;
}

static void run_clients(ENetHost **hosts, const traffic *load, int poller)
{
    double start_seconds = clock_now_seconds();
    for (uint64_t sent = 0;;) {
        struct epoll_event events[256];
        int ready = epoll_wait(poller, events, COUNT_OF(events), 1);
        for (int i = 0; i < ready; i++) {
            if (!events[i].data.ptr)
                return;
            floor_drain(events[i].data.ptr);
        }

        double due = (clock_now_seconds() - start_seconds) * load->tick_rate * load->clients;
        for (uint32_t burst = 0; (double)sent < due && burst < load->clients; burst++) {
            ENetHost *host = hosts[sent++ % load->clients];
            if (floor_send(host->peers, load->up_bytes))
                enet_host_flush(host);
            else
                floor_drain(host); /* still connecting */
        }
    }
}

bool floor_load(const ENetAddress *server, const traffic *load, int stop, error *problem)
{
    ENetHost **hosts = calloc(load->clients, sizeof *hosts);
    int poller = epoll_create1(0);
    bool ready = hosts && add_to_poller(poller, stop, NULL) &&
                 connect_clients(hosts, load->clients, server, poller);
    if (ready)
        run_clients(hosts, load, poller);
    else
        error_set(problem, "cannot open the clients' sockets: %s", strerror(errno));

    for (uint32_t i = 0; hosts && i < load->clients; i++)
        enet_host_destroy(hosts[i]);
    free(hosts);
    close(poller);
    return ready;
}
