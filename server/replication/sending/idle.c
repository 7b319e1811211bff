#include "server/replication/sending/idle.h"

#include "protocol/wire/wire.h"

enum {
    LINGER_MS = 250,   /* so that a client's clock has enough samples after a join */
    NOTICE_SECONDS = 2 /* for a client to learn that it is no longer idle, and to answer */
};

static bool is_moving(const view *client_view, const replicated_entities *entities, uint32_t handle)
{
    if (handle == VIEW_NO_HANDLE || view_entry(client_view, handle)->state != ENTRY_VISIBLE)
        return false;
    bool owned = view_entry(client_view, handle)->owned;
    return entities_replica(entities, view_slot(client_view, handle), owned)->moving;
}

/* A trajectory needs no records, but a client moves it only as ticks arrive. After a capture,
 * `to_capture` holds just the entities that move. This goes through the shorter list. */
static bool sees_motion(const view *client_view, const replicated_entities *entities)
{
    const slot_list *moving = &entities->to_capture;
    bool by_view = client_view->count < moving->count;
    for (uint32_t i = 0, count = by_view ? client_view->count : moving->count; i < count; i++)
        if (is_moving(client_view, entities,
                      by_view ? i : view_find(client_view, moving->items[i])))
            return true;
    return false;
}

static bool is_idle(subscriber *client, const replicated_entities *entities, uint32_t tick_rate)
{
    idle_state *self = &client->idle;
    uint64_t tick = entities->versions.tick;
    if (client->backlog.count || view_next_busy_page(&client->view, 0) < client->view.pages.count) {
        self->active_tick = tick;
        self->motion_known = false;
        return false;
    }
    /* A client reports a lost snapshot only when a later one arrives. */
    if (client->window.records.count ||
        (tick - self->active_tick) * 1000 <= (uint64_t)LINGER_MS * tick_rate)
        return false;
    if (!self->motion_known)
        self->sees_motion = sees_motion(&client->view, entities);
    self->motion_known = true;
    return !self->sees_motion;
}

bool idle_update(subscriber *client, const replicated_entities *entities,
                 const replication_rules *rules)
{
    idle_state *self = &client->idle;
    uint64_t tick = entities->versions.tick;
    bool was_idle = self->is_idle;
    self->is_idle = is_idle(client, entities, rules->tick_rate);
    if (self->is_idle) {
        self->resting_until_tick = tick + (uint64_t)NOTICE_SECONDS * rules->tick_rate;
        uint64_t max_gap_ms = self->has_feature ? WIRE_IDLE_GAP_MS : 1000 / WIRE_MIN_SNAPSHOT_RATE;
        uint64_t gap_ticks = tick + rules->snapshot_interval - self->sent_tick;
        if (was_idle && gap_ticks * 1000 <= max_gap_ms * rules->tick_rate &&
            client->audit_tick != tick)
            return false;
    }
    self->sent_tick = tick;
    return true;
}

/* Without the feature, a client stops its inputs when snapshots are late. So any input counts. */
bool subscriber_note_input(subscriber *self, uint64_t tick, bool is_zero)
{
    if (is_zero && self->idle.has_feature)
        return tick < self->idle.resting_until_tick;
    self->idle.active_tick = tick;
    self->idle.resting_until_tick = 0;
    return false;
}
