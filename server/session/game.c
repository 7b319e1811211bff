/* The functions of <tickwire/game.h>, except for those that belong to a subject of their own. */
#include "server/session/state.h"

#include "server/ecs/host.h"
#include "server/session/replay/observations.h"

const char *tw_session_name(tw_world *world)
{
    const session *self = session_of(world, __func__);
    return self && self->config.name ? self->config.name : "";
}

bool tw_session_is_dry_run(tw_world *world)
{
    const session *self = ecs_host(world);
    return self && self->config.dry_run;
}

enum tw_stop_reason tw_session_stop_reason(tw_world *world)
{
    const session *self = session_of(world, __func__);
    return self ? self->stop_reason : TW_STOP_NONE;
}

bool tw_session_save(tw_world *world)
{
    session *self = session_of(world, __func__);
    if (self)
        self->saves_asked++;
    return self != NULL;
}

bool tw_session_record(tw_world *world, bool is_wanted)
{
    session *self = session_of(world, __func__);
    if (self)
        self->wants_recording = is_wanted;
    return self != NULL;
}

bool tw_session_end(tw_world *world, const char *reason)
{
    session *self = session_of(world, __func__);
    if (self && self->stage < STAGE_RUNNING)
        return ecs_fail(world, "tw_session_end cannot be called in setup, start or restore");
    if (self && self->stage == STAGE_RUNNING) {
        self->stage = STAGE_ENDING;
        error_set(&self->end_reason, "%s", reason ? reason : "the session has ended");
        self->end_reason.cause = TW_CAUSE_ENDED;
    }
    return self != NULL;
}

const tw_connection *tw_player_connection(tw_world *world, tw_entity player)
{
    session *self = session_of(world, __func__);
    if (!self || !tw_has(world, player, tw_player) || tw_has(world, player, tw_away))
        return NULL;
    /* In `restore` and in a dry run there are no slots, and nothing has been measured. */
    static const player_slot unmeasured;
    player_slot *found = slots_by_player(&self->slots, player);
    const player_slot *slot = found ? found : &unmeasured;
    link_quality link = found ? observe_link(self, found) : unmeasured.link;
    self->connection = (tw_connection){
        .round_trip_ms = link.round_trip_ms,
        .loss_percent = 100 * link.loss,
        .late_inputs = slot->late_inputs,
        .input_missing =
            !slot->current_input ||
            (slot->current_input->tick != tw_world_tick(world) && !slot->input_implied),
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
    player_slot *slot = slots_by_player(&self->slots, player);
    if (slot)
        slot_kick(slot, reason ? reason : "the player was kicked");
    return true;
}

static const char *setting_of(tw_world *world, const char *function, const char *key)
{
    const session *self = session_of(world, function);
    const char *value = self && key ? settings_get(&self->settings, key) : NULL;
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
    replication_teleport(self->replicator, entity);
    rewind_cut(self, entity);
    return true;
}

void tw_log(tw_world *world, const char *text)
{
    session *self = session_of(world, "tw_log");
    if (self && text)
        session_log(self, SESSION_INFO, text);
}
