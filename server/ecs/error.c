/* Records a world's errors. Every other file may raise one. */
#include "common/base/text.h"
#include "server/ecs/world.h"

bool tw_fail(tw_world *world, const char *message)
{
    const ecs_storage *storage = world->storage;
    error problem;
    if (!message)
        message = "the game failed without a message";
    text_copy_printable(problem.text, sizeof problem.text, message, strlen(message));
    if (!world->failed)
        world->problem = problem;
    world->failed = true;
    if (storage->sink && !world->job)
        storage->sink(storage->sink_context, problem.text);
    return false;
}

void ecs_raise(tw_world *world, const char *format, ...)
{
    error problem;
    FORMAT_ARGUMENTS(problem.text, format);
    tw_fail(world, problem.text);
}

const char *tw_world_error(tw_world *world)
{
    bool failed = world->failed;
    world->failed = false;
    return failed ? world->problem.text : NULL;
}
