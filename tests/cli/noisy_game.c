/* A game that prints more than a pipe and a queue hold when a player joins. */
#include <tickwire/game.h>

#include <stdio.h>

static void join(tw_world *world, tw_entity player)
{
    (void)world, (void)player;
    for (int i = 0; i < 5000; i++) {
        printf("%1000d\n", i);
        fprintf(stderr, "%1000d\n", i);
    }
}

TW_GAME(.name = "noisy", .join = join);
