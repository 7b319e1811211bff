/* What a game that is not C needs of its session, beyond the public API. */
#include "protocol/schema/scalar.h"
#include "server/ecs/host.h"
#include "server/session/state.h"

void *session_game_context(tw_world *world)
{
    const session *self = session_of(world, "a script");
    return self ? self->config.game_context : NULL;
}

bool session_must_repeat(tw_world *world)
{
    const session *self = ecs_host(world);
    return self->stage < STAGE_RUNNING || steps_are_exact(&self->steps);
}

double session_observe(tw_world *world, double actual)
{
    session *self = ecs_host(world);
    if (!self->steps.is_in_step)
        return actual;
    uint64_t word = scalar_word_of_real(TW_F64, actual);
    return scalar_real_of_word(TW_F64, steps_observe(&self->steps, ITEM_NUMBER, 0, word));
}

void session_break(tw_world *world, const char *reason)
{
    session *self = session_of(world, "a script");
    if (!self || self->stage == STAGE_BROKEN)
        return;
    self->stage = STAGE_BROKEN;
    error_set(&self->end_reason, "%s", reason);
}
