/* The functions of <tickwire/game.h>, but for those on events and rewinding. */
#include "server/session/state.h"

#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"
#include "server/ecs/host.h"

#include <math.h>

enum { MAX_GRACE_SECONDS = 3600, MAX_REWIND_SECONDS = 2 };

session *session_of(tw_world *world, const char *function)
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
    if (!description_upgrade(&wanted, sizeof wanted, options, size))
        return ecs_fail(world, "tw_session_configure " DESCRIPTION_IS_TOO_NEW);
    if (self->stage != STAGE_SETUP)
        return ecs_fail(world, "tw_session_configure can only be called in setup");
    if (wanted.tick_rate > WIRE_MAX_TICK_RATE)
        return ecs_fail(world, "a tick_rate of %u is over the limit of %d", wanted.tick_rate,
                        WIRE_MAX_TICK_RATE);
    if (!(wanted.view_radius >= 0))
        return ecs_fail(world, "view_radius cannot be negative or NaN");
    if (!(wanted.cell_size >= 0) || isinf(wanted.cell_size))
        return ecs_fail(world, "cell_size must be finite, and not negative");
    if (!(wanted.grace_seconds >= 0 && wanted.grace_seconds <= MAX_GRACE_SECONDS))
        return ecs_fail(world, "grace_seconds must be from 0 to %d", MAX_GRACE_SECONDS);
    if (!(wanted.rewind_seconds >= 0 && wanted.rewind_seconds <= MAX_REWIND_SECONDS))
        return ecs_fail(world, "rewind_seconds must be from 0 to %d", MAX_REWIND_SECONDS);
    session_take_options(self, &wanted);
    return true;
}

const char *tw_session_name(tw_world *world)
{
    const session *self = session_of(world, __func__);
    return self && self->config.name ? self->config.name : "";
}

bool tw_session_save(tw_world *world)
{
    session *self = session_of(world, __func__);
    if (self)
        self->saves_asked++;
    return self != NULL;
}

bool tw_session_end(tw_world *world, const char *reason)
{
    session *self = session_of(world, __func__);
    if (self && self->stage < STAGE_RUNNING)
        return ecs_fail(world, "tw_session_end cannot be called in setup, start or restore");
    if (self && self->stage == STAGE_RUNNING) {
        self->stage = STAGE_ENDING;
        error_set(&self->ending, "%s", reason ? reason : "the session has ended");
        self->ending.cause = TW_CAUSE_ENDED;
    }
    return self != NULL;
}

const tw_connection *tw_player_connection(tw_world *world, tw_entity player)
{
    session *self = session_of(world, __func__);
    if (!self || !tw_has(world, player, tw_player) || tw_has(world, player, tw_away))
        return NULL;
    /* In `restore` and in a rehearsal there are no seats, and nothing has been measured. */
    static const seat unmeasured;
    const seat *taken = seats_of_player(&self->seats, player);
    taken = taken ? taken : &unmeasured;
    subscriber_stats link =
        taken->mirror ? subscriber_statistics(taken->mirror) : (subscriber_stats){ 0 };
    self->connection = (tw_connection){
        .round_trip_ms = link.round_trip_ms,
        .loss_percent = 100 * link.loss,
        .late_inputs = taken->late_inputs,
        .input_missing = !taken->in_force || taken->in_force->tick != tw_world_tick(world),
        .bytes_per_second = link.bytes_per_second,
    };
    return &self->connection;
}

bool tw_kick(tw_world *world, tw_entity player, const char *reason)
{
    session *self = session_of(world, __func__);
    if (!self)
        return false;
    if (self->stage < STAGE_RUNNING)
        return ecs_fail(world, "tw_kick cannot be called in setup, start or restore");
    if (!tw_has(world, player, tw_player))
        return ecs_fail(world, "tw_kick was given an entity that is not a player");
    seat *taken = seats_of_player(&self->seats, player);
    if (taken)
        seat_kick(taken, reason ? reason : "the player was kicked");
    return true;
}

static const char *setting_of(tw_world *world, const char *function, const char *key)
{
    const session *self = session_of(world, function);
    const char *value = self && key ? settings_get(&self->chosen, key) : NULL;
    if (self && !value)
        ecs_raise(world, "the game declares no setting \"%s\"", key ? key : "");
    return value;
}

const char *tw_setting_text(tw_world *world, const char *key)
{
    const char *text = setting_of(world, __func__, key);
    return text ? text : "";
}

double tw_setting_number(tw_world *world, const char *key, double min, double max)
{
    const char *text = setting_of(world, __func__, key);
    if (!text)
        return min;
    char *end;
    double number = strtod(text, &end);
    if (end != text && *end == '\0' && number >= min && number <= max)
        return number;
    ecs_raise(world, "the setting %s must be a number from %.15g to %.15g, not \"%s\"", key, min,
              max, text);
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
    rewind_cut(self, entity);
    return true;
}

void tw_log(tw_world *world, const char *text)
{
    session *self = session_of(world, "tw_log");
    if (self && text)
        session_log(self, SESSION_INFO, text);
}

void *session_game_context(tw_world *world)
{
    const session *self = session_of(world, "a script");
    return self ? self->config.game_context : NULL;
}

void session_break(tw_world *world, const char *reason)
{
    session *self = session_of(world, "a script");
    if (!self || self->stage == STAGE_BROKEN)
        return;
    self->stage = STAGE_BROKEN;
    error_set(&self->ending, "%s", reason);
}
