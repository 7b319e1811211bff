#include "server/session/players/departures.h"

#include "server/session/callbacks.h"
#include "server/session/calls/calls.h"

/* Returns whether the player had a login. */
static bool log_out(session *self, tw_entity player)
{
    player_slot *slot = slots_by_player(&self->slots, player);
    if (!slot || !slot->logged_in)
        return false;
    slot->logged_in = false;
    if (slot->transfers)
        calls_hand_off(self, &(handoff){ HANDOFF_LOGGED_OUT, .count = 1,
                                         .players = &(handoff_player){ .login = slot->login } });
    return true;
}

static void report(session *self, tw_entity player, enum tw_depart_cause cause)
{
    if (!self->config.dry_run && tw_has(self->world, player, tw_player))
        callbacks_depart(self, player, cause);
}

static void report_current(session *self)
{
    if (!self->departure.is_due)
        return;
    self->departure.is_due = false;
    report(self, self->departure.player, self->departure.cause);
}

void departures_begin(session *self, tw_entity player, enum tw_depart_cause cause,
                      bool leaves_world)
{
    assert(!self->departure.player);
    bool had_login = log_out(self, player);
    self->departure = (departure){ player, had_login ? cause : TW_DEPART_OFFLINE, leaves_world,
                                   .is_due = had_login || leaves_world };
}

void departures_finish(session *self)
{
    report_current(self);
    if (self->departure.leaves_world && tw_alive(self->world, self->departure.player))
        tw_despawn(self->world, self->departure.player);
    self->departure = (departure){ 0 };
}

void departures_end_login(session *self, tw_entity player, enum tw_depart_cause cause)
{
    departures_begin(self, player, cause, false);
    departures_finish(self);
}

/* A world that is still being created may yet be thrown away, so it reports nothing. */
void departures_on_player_removed(session *self, tw_entity player)
{
    if (player == self->departure.player)
        report_current(self);
    else if (log_out(self, player))
        report(self, player, TW_DEPART_DESPAWNED);
    else if (tw_has(self->world, player, tw_away) && self->stage >= STAGE_RUNNING &&
             !self->all_departed)
        report(self, player, TW_DEPART_OFFLINE);
}

static void report_offline_chunk(tw_chunk *chunk)
{
    session *self = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++) {
        const player_slot *slot = slots_by_player(&self->slots, chunk->entities[i]);
        if (!slot || !slot->logged_in)
            report(self, chunk->entities[i], TW_DEPART_OFFLINE);
    }
}

/* Only a session that ends for good takes its offline players with it. */
void departures_end_all(session *self, enum tw_depart_cause cause)
{
    if (self->all_departed || !self->game.depart)
        return;
    self->all_departed = true;
    if (cause == TW_DEPART_ENDED)
        tw_each(self->world, .run = report_offline_chunk, .context = self,
                .terms = TW_TERMS(TW_HAS(tw_player), TW_HAS(tw_away)));
    for (uint32_t i = 0; i < self->slots.all.count; i++)
        departures_end_login(self, self->slots.all.items[i]->player, cause);
}
