/* A game that needs a function which the host lacks. */
#include <tickwire/game.h>

TW_API void tw_from_the_future(tw_world *world);

static void start(tw_world *world)
{
    tw_from_the_future(world);
}

TW_GAME(.name = "too_new", .start = start);
