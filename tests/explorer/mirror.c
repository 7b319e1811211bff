/* A player of the ledger game, who prints their luck whenever their mirror shows a new one, and
 * why the connection closed: mirror ADDRESS SESSION NAME */
#include "common/cli/clock.h"
#include "tests/daemon/ledger.h"

#include <tickwire/client.h>

#include <limits.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const tw_component *const components[] = { &Purse_component, NULL };
    tw_client *client = tw_client_connect(&(tw_client_options){ .address = argv[1],
                                                                .session = argv[2],
                                                                .name = argv[3],
                                                                .guest_key = argv[3],
                                                                .components = components });
    if (!client)
        return 1;

    int luck = INT_MAX;
    while (tw_client_poll(client, clock_now_seconds()) != TW_CLOSED) {
        const Purse *purse = tw_client_get(client, tw_client_get_status(client)->player, Purse);
        if (purse && purse->luck != luck) {
            luck = purse->luck;
            printf("luck %d\n", luck);
            fflush(stdout);
        }
        nanosleep(&(struct timespec){ .tv_nsec = 5000000 }, NULL);
    }
    printf("closed: %s\n", tw_client_error(client));
    tw_client_destroy(client);
    return 0;
}
