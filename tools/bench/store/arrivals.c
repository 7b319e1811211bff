/* A client that prints each tick and the second at which it arrived: tick_arrivals ADDRESS COUNT */
#include "common/cli/clock.h"

#include <tickwire/client.h>

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    tw_client *client =
        argc == 3 ? tw_client_connect(&(tw_client_options){ .address = argv[1] }) : NULL;
    if (!client)
        return EXIT_FAILURE;

    uint64_t last_tick = 0, left = strtoull(argv[2], NULL, 10);
    for (double now; left && tw_client_poll(client, now = clock_now_seconds()) != TW_CLOSED;) {
        uint64_t tick = tw_client_get_status(client)->tick;
        if (tick > last_tick) {
            printf("%" PRIu64 " %.6f\n", tick, now);
            last_tick = tick;
            left--;
        }
        poll(&(struct pollfd){ (int)tw_client_socket(client), .events = POLLIN }, 1, 50);
    }
    if (left)
        fprintf(stderr, "%s\n", tw_client_error(client));
    tw_client_destroy(client);
    return left ? EXIT_FAILURE : EXIT_SUCCESS;
}
