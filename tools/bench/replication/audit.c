#include "tools/bench/replication/audit.h"

#include "tools/bench/heap.h"

#include <inttypes.h>
#include <math.h>

/* An entity may stay in a mirror out to this many view radii. */
#define VIEW_HYSTERESIS 1.15

/* An older state counts as not shown at all, which can only overstate the staleness. */
enum { LOOKBACK_TICKS = 8 };

audit_results audit_results_create(void)
{
    const histogram metres = { .step = POSITION_PRECISION / 100 };
    return (audit_results){ .first_tick = UINT64_MAX,
                            .staleness_ticks.step = 1,
                            .error = metres,
                            .near_error = metres,
                            .far_error = metres };
}

void audit_results_free(audit_results *self)
{
    histogram_free(&self->staleness_ticks);
    histogram_free(&self->error);
    histogram_free(&self->near_error);
    histogram_free(&self->far_error);
}

static bool counts(const audit *self, uint64_t tick)
{
    return tick >= self->found->first_tick && tick <= self->found->last_tick;
}

static void mismatch(audit *self, tw_entity entity, const char *fault, const char *detail)
{
    if (self->found->mismatches++ == 0)
        error_set(&self->found->first_mismatch,
                  "at tick %" PRIu64 ", in the mirror of player %#" PRIx64 ", entity %#" PRIx64
                  " %s%s",
                  self->due_tick, self->avatar, entity, fault, detail);
}

static void verify_entity(audit *self, const viewpoint *view, const entity_state *shown,
                          const entity_state *truth)
{
    self->found->verified++;
    const char *difference = truth ? entity_state_difference(shown, truth) : NULL;
    if (!truth)
        mismatch(self, shown->entity, "does not exist", "");
    else if (difference)
        mismatch(self, shown->entity, "has the wrong ", difference);
    else if (viewpoint_distance(view, truth) > view->radius * VIEW_HYSTERESIS)
        mismatch(self, shown->entity, "is far out of view", "");
}

static void measure_error(audit_results *found, double distance, const entity_state *shown,
                          const entity_state *truth)
{
    /* An entity has a position or a place, and the other is zero. */
    double east = (double)shown->position.x - truth->position.x + shown->place.x - truth->place.x;
    double north = (double)shown->position.y - truth->position.y + shown->place.y - truth->place.y;
    double metres = hypot(hypot(east, north), (double)shown->place.z - truth->place.z);
    histogram_add(&found->error, metres);
    if (distance <= AUDIT_NEAR_METRES)
        histogram_add(&found->near_error, metres);
    else if (distance >= AUDIT_FAR_METRES)
        histogram_add(&found->far_error, metres);
}

/* Entities that have just changed must be right. In a complete mirror, all must be. */
static void check_contents(audit *self, const viewpoint *view, const frame *mirror, bool complete)
{
    for (uint32_t i = 0; i < mirror->states.count; i++) {
        const entity_state *shown = &mirror->states.items[i];
        const entity_state *truth = frame_find(view->truth, shown->entity);
        if (complete || shown->changed)
            verify_entity(self, view, shown, truth);
        if (truth && counts(self, mirror->tick))
            measure_error(self->found, viewpoint_distance(view, truth), shown, truth);
    }
}

static void check_nothing_is_missing(audit *self, viewpoint view, const frame *mirror)
{
    view.radius -= POSITION_PRECISION; /* at the very edge, rounding may decide either way */
    for (uint32_t i = 0; i < view.truth->states.count; i++) {
        const entity_state *truth = &view.truth->states.items[i];
        if (viewpoint_sees(&view, truth) && !frame_find(mirror, truth->entity))
            mismatch(self, truth->entity, "is in view but missing", "");
    }
}

/* Returns the newest tick from `oldest` on whose state of the entity the mirror shows, or zero. An
 * absent entity matches a tick on which it was despawned or out of view. */
static uint64_t newest_tick_shown(const audit *self, const frame *mirror, tw_entity entity,
                                  uint64_t oldest)
{
    const entity_state *shown = frame_find(mirror, entity);
    for (uint64_t tick = self->due_tick; tick >= oldest && tick + LOOKBACK_TICKS > self->due_tick;
         tick--) {
        const frame *then = model_frame(self->truth, tick);
        if (!then)
            break;
        const entity_state *truth = frame_find(then, entity);
        if (shown && truth && !entity_state_difference(shown, truth))
            return tick;
        if (!shown) {
            viewpoint view = model_viewpoint(self->truth, tick, self->avatar);
            if (!viewpoint_sees(&view, truth))
                return tick;
        }
    }
    return 0;
}

/* Merges this tick's updates into those that are waiting. */
static void add_updates(audit *self, const viewpoint *now)
{
    viewpoint before = model_viewpoint(self->truth, self->due_tick - 1, self->avatar);
    uint32_t fresh = now->avatar && counts(self, self->due_tick) ? now->truth->states.count : 0;
    const overdue *old = self->still_waiting.items;
    uint32_t merged = 0, old_count = self->still_waiting.count;

    self->waiting.count = 0;
    for (uint32_t i = 0; i < fresh; i++) {
        const entity_state *subject = &now->truth->states.items[i];
        if (!viewpoint_has_update(now, &before, subject))
            continue;
        for (; merged < old_count && old[merged].entity <= subject->entity; merged++)
            heap_require(array_push(&self->waiting, old[merged]));
        heap_require(array_push(&self->waiting, (overdue){ subject->entity, self->due_tick }));
    }
    for (; merged < old_count; merged++)
        heap_require(array_push(&self->waiting, old[merged]));
}

static void settle_updates(audit *self, const frame *mirror)
{
    self->still_waiting.count = 0;
    uint64_t shown_tick = 0;
    for (uint32_t i = 0; i < self->waiting.count; i++) {
        overdue update = self->waiting.items[i];
        if (i == 0 || update.entity != self->waiting.items[i - 1].entity)
            shown_tick = newest_tick_shown(self, mirror, update.entity, update.tick);
        if (update.tick <= shown_tick)
            histogram_add(&self->found->staleness_ticks, (double)(self->due_tick - update.tick));
        else
            heap_require(array_push(&self->still_waiting, update));
    }
}

void audit_observe(audit *self, uint64_t due_tick, const frame *mirror, bool complete)
{
    self->due_tick = due_tick;
    viewpoint view = model_viewpoint(self->truth, due_tick, self->avatar);
    bool received = view.avatar && mirror->tick == due_tick;
    if (received)
        check_contents(self, &view, mirror, complete);
    if (received && complete)
        check_nothing_is_missing(self, view, mirror);
    self->found->mirrors += counts(self, due_tick);
    self->found->complete_mirrors += counts(self, due_tick) && received && complete;

    add_updates(self, &view);
    settle_updates(self, mirror);
}

void audit_finish(audit *self)
{
    for (uint32_t i = 0; i < self->still_waiting.count; i++)
        histogram_add(&self->found->staleness_ticks,
                      (double)(self->due_tick + 1 - self->still_waiting.items[i].tick));
    array_free(&self->waiting);
    array_free(&self->still_waiting);
}
