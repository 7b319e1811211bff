#include "server/session/callbacks.h"

static void enter(session *self, location_scope scope)
{
    scope.world = self->world;
    location_enter(self->config.location, &scope);
}

static const char *id_of(const session *self, tw_entity player)
{
    static const tw_player nobody;
    if (!player)
        return NULL;
    bool is_player = tw_has(self->world, player, tw_player);
    return (is_player ? tw_get(self->world, player, tw_player) : &nobody)->id;
}

void callbacks_call_world(session *self, void (*callback)(tw_world *), const char *name)
{
    if (!callback)
        return;
    enter(self, (location_scope){ .callback = name });
    callback(self->world);
    location_leave(self->config.location);
}

void callbacks_call_player(session *self, void (*callback)(tw_world *, tw_entity), const char *name,
                           tw_entity player)
{
    if (!callback || !tw_alive(self->world, player))
        return;
    enter(self, (location_scope){ .callback = name, .player_id = id_of(self, player) });
    callback(self->world, player);
    location_leave(self->config.location);
}

const char *callbacks_admit(session *self, const tw_player *who)
{
    if (!self->game.admit)
        return NULL;
    enter(self, (location_scope){ .callback = "admit", .player_id = who->id });
    const char *refusal = self->game.admit(self->world, who);
    location_leave(self->config.location);
    return refusal;
}

void callbacks_migrate(session *self, uint64_t saved_version)
{
    if (!self->game.migrate)
        return;
    enter(self, (location_scope){ .callback = "migrate" });
    self->game.migrate(self->world, saved_version);
    location_leave(self->config.location);
}

void callbacks_depart(session *self, tw_entity player, enum tw_depart_cause cause)
{
    if (!self->game.depart)
        return;
    enter(self, (location_scope){ .callback = "depart", .player_id = id_of(self, player) });
    self->game.depart(self->world, player, cause);
    location_leave(self->config.location);
}

void callbacks_event(session *self, const tw_event *received)
{
    if (!self->game.event)
        return;
    enter(self, (location_scope){ .callback = "event",
                                  .event = received->kind->name,
                                  .player_id = id_of(self, received->player) });
    self->game.event(self->world, received);
    location_leave(self->config.location);
}

void callbacks_reply(session *self, const tw_reply *reply)
{
    if (!self->game.reply)
        return;
    enter(self, (location_scope){ .callback = "reply" });
    self->game.reply(self->world, reply);
    location_leave(self->config.location);
}

void callbacks_message(session *self, const tw_message *received)
{
    if (!self->game.message)
        return;
    enter(self, (location_scope){ .callback = "message" });
    self->game.message(self->world, received);
    location_leave(self->config.location);
}

void callbacks_timer(session *self, tw_entity timer)
{
    if (!self->game.timer)
        return;
    enter(self, (location_scope){ .callback = "timer" });
    self->game.timer(self->world, timer);
    location_leave(self->config.location);
}
