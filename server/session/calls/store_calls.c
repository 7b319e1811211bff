/* tw_store. The service checks texts and numbers, so that a player can only make a call fail. */
#include "protocol/schema/description.h"
#include "server/calls/store_call.h"
#include "server/ecs/host.h"
#include "server/session/calls/calls.h"

static bool check_step(tw_world *world, const tw_store_step *step)
{
    if (step->action > TW_STORE_TOP)
        return ecs_fail(world, "tw_store has no such .action");
    if (!step->collection)
        return ecs_fail(world, "tw_store needs a .collection");
    if (store_action_pages(step->action))
        return !step->if_version || ecs_fail(world, "tw_store takes no .if_version for a page");
    if (!step->key)
        return ecs_fail(world, "tw_store needs a .key");
    if (step->action == TW_STORE_PUT && !step->value)
        return ecs_fail(world, "TW_STORE_PUT needs a .value");
    if (step->action == TW_STORE_GET && step->value)
        return ecs_fail(world, "TW_STORE_GET, the default action, takes no .value");
    return step->action >= TW_STORE_SET_SCORE || !step->score ||
           ecs_fail(world, "tw_store takes a .score only with an action that sets one");
}

static bool read_steps(tw_world *world, tw_store_step *known, const void *steps, uint32_t count,
                       size_t size)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!description_upgrade(&known[i], sizeof *known, (const char *)steps + i * size, size))
            return ecs_fail(world, "a step of tw_store " DESCRIPTION_IS_TOO_NEW);
        if (!check_step(world, &known[i]))
            return false;
    }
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
    bool began = read_steps(world, known, steps, count, size) &&
                 calls_begin(&call, world, "tw_store", STORE_SERVICE, STORE_STEPS_KEYS);
    if (began)
        store_call_put_steps(call.writer, known, count);
    free(known);
    return began ? calls_send(&call) : 0;
}
