/* Runs the game's `migrate`, and gives it the values of the save. */
#include "server/ecs/host.h"
#include "server/session/callbacks.h"

#include <inttypes.h>

static bool run_migrate(session *self, const ecs_saved_values *saved, error *problem)
{
    self->saved = saved;
    callbacks_migrate(self, saved->game_version);
    self->saved = NULL;
    const error *failure = self->stage == STAGE_BROKEN ? &self->end_reason : &self->last_error;
    self->stage = STAGE_CREATED; /* `setup` has not run, so `stop` must not */
    return !failure->text[0] || error_fail(problem, "migrate failed: %s", failure->text);
}

bool session_migrate(tw_world *world, const ecs_saved_values *saved, error *problem)
{
    session *self = ecs_host(world);
    uint64_t from = saved->game_version, to = self->game.version;
    assert(self->stage == STAGE_CREATED);
    /* To go on would label the values with a version that they are not of. */
    if (from > to || (from < to && !self->game.migrate))
        return error_fail(problem,
                          "it is of the game's version %" PRIu64 ", and this is version %" PRIu64
                          ", which %s",
                          from, to, from > to ? "is older" : "has no migrate");
    return from == to || run_migrate(self, saved, problem);
}

static const ecs_saved_values *saved_of(tw_world *world, const char *function)
{
    const session *self = session_of(world, function);
    if (self && !self->saved)
        ecs_raise(world, "%s can only be called in migrate", function);
    return self ? self->saved : NULL;
}

bool tw_saved_take(tw_world *world, tw_entity entity, const char *path, tw_value *value)
{
    const ecs_saved_values *saved = saved_of(world, __func__);
    if (saved && (!path || !value))
        return ecs_fail(world, "tw_saved_take needs a path and a value");
    return saved && saved->take(saved->context, entity, path, value);
}

uint32_t tw_saved_entities(tw_world *world, const char *component, tw_entity *entities,
                           uint32_t capacity)
{
    const ecs_saved_values *saved = saved_of(world, __func__);
    if (saved && (!component || (capacity && !entities)))
        return ecs_fail(world, "tw_saved_entities needs a name, and room for its capacity");
    return saved ? saved->list(saved->context, component, entities, capacity) : 0;
}
