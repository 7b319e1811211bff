/* Prints random steps of arena's C movement, for its page to repeat. Each line has x, y, move_x,
 * move_y and dt, and then the new x and y. */
#include "common/base/random.h"
#include "examples/arena/components.h"

#include <stdio.h>

enum { STEPS = 20000 };

int main(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < STEPS; i++) {
        Position from = { (float)random_between(&seed, 0, ARENA_SIDE),
                          (float)random_between(&seed, 0, i % 2 ? 0.5 : ARENA_SIDE) };
        Controls controls = { .move_x = (float)random_between(&seed, -1, 1),
                              .move_y = (float)random_between(&seed, -1, 1) };
        float dt = (float)(1.0 / (10 + i % 110));
        Position to = from;
        walk(&to, &(Heading){ 0 }, &controls, dt);
        printf("%.17g %.17g %.17g %.17g %.17g %.17g %.17g\n", from.x, from.y, controls.move_x,
               controls.move_y, dt, to.x, to.y);
    }
    return 0;
}
