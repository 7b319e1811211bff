/* The functions of <tickwire/game.h>. */
#include "server/session/state.h"

#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"
#include "server/ecs/host.h"

#include <math.h>

static const tw_field player_fields[] = {
    { TW_FIELD(tw_player, name) },
};
const tw_component tw_player_component = { TW_COMPONENT(tw_player, player_fields) };

static session *session_of(tw_world *world, const char *function)
{
    if (ecs_in_parallel(world))
        ecs_raise(world, "%s cannot be called from a parallel system", function);
    else if (!ecs_host(world))
        ecs_raise(world, "%s needs a world that a session hosts", function);
    else
        return ecs_host(world);
    return NULL;
}

bool tw_session_configure_sized(tw_world *world, const tw_session_options *options, size_t size)
{
    session *self = session_of(world, "tw_session_configure");
    if (!self)
        return false;
    tw_session_options wanted;
    description_upgrade(&wanted, sizeof wanted, options, size);
    if (self->stage != STAGE_SETUP)
        return ecs_fail(world, "tw_session_configure can only be called in setup");
    if (wanted.tick_rate > WIRE_MAX_TICK_RATE)
        return ecs_fail(world, "a tick_rate of %u is over the limit of %d", wanted.tick_rate,
                        WIRE_MAX_TICK_RATE);
    if (!(wanted.view_radius >= 0))
        return ecs_fail(world, "view_radius cannot be negative or NaN");
    if (!(wanted.cell_size >= 0) || isinf(wanted.cell_size))
        return ecs_fail(world, "cell_size must be finite, and not negative");
    session_take_options(self, &wanted);
    return true;
}

const char *tw_setting_text(tw_world *world, const char *key)
{
    const session *self = session_of(world, "tw_setting_text");
    const char *value = self && key ? settings_get(&self->chosen, key) : NULL;
    if (self && !value)
        ecs_raise(world, "the game declares no setting \"%s\"", key ? key : "");
    return value ? value : "";
}

double tw_setting_number(tw_world *world, const char *key, double min, double max)
{
    const char *text = tw_setting_text(world, key);
    char *end;
    double number = strtod(text, &end);
    if (end != text && *end == '\0' && number >= min && number <= max)
        return number;
    ecs_raise(world, "the setting %s must be a number from %.15g to %.15g, not \"%s\"",
              key ? key : "", min, max, text);
    return min;
}

bool tw_teleport(tw_world *world, tw_entity entity)
{
    session *self = session_of(world, "tw_teleport");
    if (!self)
        return false;
    if (!ecs_alive(world, entity))
        return ecs_fail(world, "tw_teleport was given an entity that is not alive");
    replication_teleport(self->mirrors, entity);
    return true;
}

void tw_log(tw_world *world, const char *text)
{
    session *self = session_of(world, "tw_log");
    if (self && text)
        session_log(self, SESSION_INFO, text);
}
