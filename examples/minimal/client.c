/* Plays dots in a terminal: dots-client [HOST:PORT [LATENCY_MS]] */
#include "dots.h"
#include "terminal.h"

#include <stdio.h>
#include <stdlib.h>
#include <tickwire/client.h>

/* Waits up to one frame for a key. Its direction stays set until the next key. False to quit. */
static bool read_key(Stick *stick)
{
    int key = terminal_key(16);
    if (key)
        *stick =
            (Stick){ (int8_t)((key == 'd') - (key == 'a')), (int8_t)((key == 's') - (key == 'w')) };
    return key != 'q' && key != CTRL_C;
}

static void draw(tw_client *client)
{
    tw_column dots;
    tw_client_column(client, &Position_component, &dots);
    const Position *at = dots.values;
    printf("\33[H\33[JPlayers: %u. WASD walks, space stops, Q quits.", dots.count);
    for (uint32_t i = 0; i < dots.count; i++)
        printf("\33[%ld;%ldH%c", lroundf(at[i].y) + 2, lroundf(at[i].x) + 1,
               tw_client_owns(client, dots.entities[i]) ? '@' : 'o');
    printf("\33[%dH\n", HEIGHT + 1);
}

static void play(tw_client *client)
{
    for (Stick stick = { 0 }; read_key(&stick);) {
        tw_client_send_input(client, &Stick_component, &stick);
        if (tw_client_poll(client, seconds()) == TW_CLOSED)
            return;
        draw(client);
    }
}

int main(int argc, char **argv)
{
    tw_client *client = tw_client_connect(&(tw_client_options){
        .address = argc > 1 ? argv[1] : "127.0.0.1",
        .components = DOTS_COMPONENTS,
        .latency_ms = argc > 2 ? (uint32_t)atoi(argv[2]) : 0,
    });
    if (!client)
        return 1;
    tw_client_set_mode(client, TW_INTERPOLATE);

    terminal original = terminal_open();
    play(client);
    terminal_close(original);

    bool failed = tw_client_poll(client, seconds()) == TW_CLOSED;
    if (failed)
        fprintf(stderr, "%s\n", tw_client_error(client));
    tw_client_destroy(client);
    return failed;
}
