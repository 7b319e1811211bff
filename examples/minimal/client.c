/* Plays dots in a terminal: dots-client [HOST:PORT [LATENCY_MS]] */
#include "dots.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <tickwire/client.h>
#include <time.h>
#include <unistd.h>

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Waits up to one frame for a key. Its direction stays set until the next key. False to quit. */
static bool read_key(Stick *stick)
{
    char key = 'q';
    if (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 16) < 1)
        return true;
    if (read(STDIN_FILENO, &key, 1) == 1)
        *stick =
            (Stick){ (int8_t)((key == 'd') - (key == 'a')), (int8_t)((key == 's') - (key == 'w')) };
    return key != 'q' && key != '\3'; /* Ctrl-C */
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

    struct termios original = { 0 };
    tcgetattr(STDIN_FILENO, &original);
    struct termios raw = original;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    play(client);
    tcsetattr(STDIN_FILENO, TCSANOW, &original);

    bool failed = tw_client_poll(client, seconds()) == TW_CLOSED;
    if (failed)
        fprintf(stderr, "%s\n", tw_client_error(client));
    tw_client_destroy(client);
    return failed;
}
