/* Plays the mine, and says what was wrong: client HOST:PORT */
#include "mine.h"

#include <poll.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
    tw_client *client = tw_client_connect(&(tw_client_options){
        .address = argv[argc - 1],
        .name = "ada",
        .components = TW_COMPONENTS(MINE_COMPONENTS, &Note_component),
        .verify = true,
        .latency_ms = 40,
    });
    if (!client)
        return 1;
    tw_client_set_mode(client, TW_INTERPOLATE | TW_PREDICT);

    miner ada = { 0 };
    for (uint32_t state = TW_CONNECTING; state != TW_CLOSED; poll(NULL, 0, 5)) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        state = tw_client_poll(client, (double)now.tv_sec + (double)now.tv_nsec / 1e9);
        miner_play(&ada, client);
    }
    const char *complaint = miner_complain(&ada, client);
    if (complaint)
        fprintf(stderr, "%s\n", complaint);
    tw_client_destroy(client);
    return complaint != NULL;
}
