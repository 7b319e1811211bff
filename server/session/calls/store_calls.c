/* tw_store. The service checks texts and numbers, so that a player can only make a call fail. */
#include "server/calls/store_call.h"
#include "server/ecs/host.h"
#include "server/session/calls/calls.h"

static bool read_steps(tw_world *world, tw_store_step *known, const char *steps, uint32_t count,
                       size_t size)
{
    error problem;
    for (uint32_t i = 0; i < count; i++)
        if (!store_step_accept(&known[i], steps + i * size, size, &problem))
            return ecs_fail(world, "%s", problem.text);
    return true;
}

tw_entity tw_store_sized(tw_world *world, const tw_store_step *steps, uint32_t count, size_t size)
{
    if (count && !steps)
        return ecs_fail(world, "tw_store needs its steps");
    tw_store_step *known = calloc((size_t)count + 1, sizeof *known);
    if (!known)
        return ecs_fail(world, "out of memory");
    new_call call;
    bool began = read_steps(world, known, (const char *)steps, count, size) &&
                 calls_begin(&call, world, "tw_store", STORE_SERVICE, STORE_STEPS_KEYS);
    if (began)
        store_call_put_steps(call.writer, known, count);
    free(known);
    return began ? calls_send(&call) : 0;
}
