#include "server/replication/views/interest.h"

#include "common/base/prefetch.h"
#include "common/base/random.h"
#include "server/replication/views/subtrees.h"

#include <math.h>

static void apply_flags(interest_pass *pass, uint32_t handle)
{
    uint32_t slot = view_slot(pass->view, handle);
    unsigned flags = pass->entities->dirty_flags.items[slot];
    const entry *tracked = view_entry(pass->view, handle);
    if (flags & DIRTY_DESPAWNED) {
        view_remove(pass->view, handle, ENTRY_DESPAWNED);
        return;
    }
    if (tracked->state != ENTRY_VISIBLE)
        return;

    if (flags & (unsigned)DIRTY_CHANGED << schema_audience(pass->entities->types, tracked->owned))
        view_mark_pending(pass->view, handle);
    bool moved = (flags & DIRTY_MOVED) && !isinf(pass->viewer->radius) &&
                 entities_is_anchor(pass->entities, slot);
    const double *position = pass->entities->slots.items[slot].position;
    if ((flags & DIRTY_RELEVANCY) ||
        (moved && !relevancy_is_within(pass, position, pass->leave_radius)))
        relevancy_evaluate(pass, slot, entities_at(pass->entities, slot));
}

/* The flags that may ask for more than a record. */
static uint8_t flags_for_more(const interest_pass *pass)
{
    return DIRTY_DESPAWNED | DIRTY_RELEVANCY | (isinf(pass->viewer->radius) ? 0 : DIRTY_MOVED);
}

static uint64_t gather_eight_flags(const uint8_t *flags, const uint32_t *slots)
{
    uint64_t eight = 0;
    for (unsigned i = 0; i < 8; i++)
        eight |= (uint64_t)flags[slots[i]] << 8 * i;
    return eight;
}

/* Usually an entity is visible, is not owned, and has only changed. That case needs only the page's
 * bit masks. Returns the bits of the handles that need more. */
static uint64_t apply_simple_changes(const interest_pass *pass, uint32_t page_index)
{
    view_page *page = &pass->view->pages.items[page_index];
    uint8_t other_flags = flags_for_more(pass);
    uint64_t changed = 0, other = page->used & ~page->unowned;
    for (unsigned i = 0, count = bit_length(page->used); i < count; i += 8) {
        uint64_t eight = gather_eight_flags(pass->entities->dirty_flags.items, page->slots + i);
        changed |= (uint64_t)bit_for_each_byte(eight, DIRTY_CHANGED) << i;
        other |= (uint64_t)bit_for_each_byte(eight, other_flags) << i;
    }
    for (uint64_t needed = page_index < VIEW_PREFETCHED_PAGES ? 0 : changed | other; needed;)
        prefetch(&page->entries[view_pop_bit(&needed)], 1);
    changed &= ~other;
    for (uint64_t again = changed & page->pending; again;)
        view_count_missed(&page->entries[view_pop_bit(&again)]);
    view_set_pending(pass->view, page_index, changed);
    return other;
}

static void look_up_dirty_slots(interest_pass *pass)
{
    const slot_list dirty = pass->entities->dirty;
    const uint8_t *flags = pass->entities->dirty_flags.items;
    const unsigned telling = DIRTY_CHANGED | flags_for_more(pass);
    for (uint32_t i = 0; i < dirty.count; i++) {
        uint32_t handle = view_find(pass->view, dirty.items[i]);
        if (handle == VIEW_NO_HANDLE)
            continue;
        if ((flags[dirty.items[i]] & telling) == DIRTY_CHANGED &&
            (view_page_of(pass->view, handle)->unowned & view_bit(handle)))
            view_mark_pending(pass->view, handle);
        else
            apply_flags(pass, handle);
    }
}

/* Goes through the view or through the dirty slots, whichever is less work. */
static void apply_dirty_flags(interest_pass *pass)
{
    /* In entries that could be scanned. Lookups start by loading the index, which a scan skips. */
    enum { INDEX_COST = 256, LOOKUP_COST = 8, HASHED_LOOKUP_COST = 64 };
    const view *client_view = pass->view;
    uint64_t each = client_view->is_hashed ? HASHED_LOOKUP_COST : LOOKUP_COST;
    if (INDEX_COST + pass->entities->dirty.count * each < client_view->count) {
        look_up_dirty_slots(pass);
        return;
    }
    /* In two passes, so that the first one's prefetches have time to arrive. */
    pass->flagged.count = 0;
    for (uint32_t page = 0; page < client_view->pages.count; page++)
        for (uint64_t other = apply_simple_changes(pass, page); other;) {
            uint32_t handle = page * VIEW_PAGE + view_pop_bit(&other);
            view_prefetch_index(client_view, view_slot(client_view, handle));
            prefetch(&pass->entities->slots.items[view_slot(client_view, handle)],
                     sizeof(slot_state));
            pass->out_of_memory |= !array_push(&pass->flagged, handle);
        }
    for (uint32_t i = 0; i < pass->flagged.count; i++)
        apply_flags(pass, pass->flagged.items[i]);
}

/* A visible entity's flags have been applied already, but its children may not be visible yet. */
static void add_moved_anchor(interest_pass *pass, uint32_t slot)
{
    if (!relevancy_is_visible(pass, slot))
        relevancy_add_candidate(pass, slot);
    subtrees_enter(pass, slot);
}

/* The grid also holds attached entities, whose own positions do not count. */
static bool is_attached(const interest_pass *pass, uint32_t slot)
{
    return pass->entities->child_count && pass->entities->slots.items[slot].attached;
}

static uint32_t search(interest_pass *pass, double radius)
{
    for (;;) {
        uint32_t count = spatial_within(pass->entities->index, pass->viewer->centre, radius,
                                        pass->neighbours.items, pass->neighbours.capacity);
        if (count <= pass->neighbours.capacity)
            return count;
        if (!array_reserve(&pass->neighbours, count)) {
            pass->out_of_memory = true;
            return 0;
        }
    }
}

static void scan_moved(interest_pass *pass, double radius)
{
    const replicated_entities *entities = pass->entities;
    uint32_t first = entities_strip(entities, pass->viewer->centre[0] - radius);
    uint32_t last = entities_strip(entities, pass->viewer->centre[0] + radius);
    for (uint32_t strip = first; strip <= last && strip < first + STRIP_CHAINS; strip++) {
        for (uint32_t link = entities->first_in_strip[strip % STRIP_CHAINS]; link;) {
            const located_slot *moved = &entities->moved.items[link - 1];
            if (relevancy_is_within(pass, moved->position, radius))
                add_moved_anchor(pass, moved->slot);
            link = moved->next_in_strip;
        }
    }
}

/* When many entities moved, a search of the grid is cheaper than the list, and finds the same. */
static void find_moved(interest_pass *pass)
{
    const replicated_entities *entities = pass->entities;
    double radius = pass->enter_radius;
    if (entities->moved.count <= 4 * pass->view->count + 256) {
        if (entities->moved.count)
            scan_moved(pass, radius);
        return;
    }
    for (uint32_t i = 0, count = search(pass, radius); i < count; i++) {
        uint32_t slot = slot_of(pass->neighbours.items[i].entity);
        if ((entities->dirty_flags.items[slot] & (DIRTY_MOVED | DIRTY_RELEVANCY)) &&
            !is_attached(pass, slot))
            add_moved_anchor(pass, slot);
    }
}

/* Adds as candidates the anchors that are near and not visible, or visible and not near. */
static void rescan(interest_pass *pass)
{
    const view *client_view = pass->view;
    if (!array_extend(&pass->marks, pass->entities->slots.count)) {
        pass->out_of_memory = true;
        return;
    }
    bool *unfound = pass->marks.items;
    for (uint32_t i = 0; i < client_view->pages.count; i++) {
        const view_page *page = &client_view->pages.items[i];
        for (uint64_t anchors = page->anchors; anchors;)
            unfound[page->slots[view_pop_bit(&anchors)]] = true;
    }

    for (uint32_t i = 0, count = search(pass, pass->leave_radius); i < count; i++) {
        const spatial_neighbour *found = &pass->neighbours.items[i];
        uint32_t slot = slot_of(found->entity);
        if (found->distance_squared <= pass->enter_radius * pass->enter_radius &&
            !is_attached(pass, slot)) {
            if (!unfound[slot])
                relevancy_add_candidate(pass, slot);
            subtrees_enter(pass, slot);
        }
        unfound[slot] = false;
    }
    for (uint32_t i = 0; i < client_view->pages.count; i++) {
        const view_page *page = &client_view->pages.items[i];
        for (uint64_t anchors = page->anchors; anchors;) {
            uint32_t slot = page->slots[view_pop_bit(&anchors)];
            if (unfound[slot])
                relevancy_add_candidate(pass, slot);
            unfound[slot] = false;
        }
    }
}

/* For a new viewer, or one whose teams, room or kind of radius changed. */
static void add_all_candidates(interest_pass *pass)
{
    const replicated_entities *entities = pass->entities;
    map_free(&pass->viewer->subtrees);
    for (uint32_t handle = 0; handle < pass->view->count; handle++)
        if (view_entry(pass->view, handle)->state == ENTRY_VISIBLE)
            relevancy_add_candidate(pass, view_slot(pass->view, handle));
    if (!isinf(pass->viewer->radius)) {
        for (uint32_t i = 0; i < entities->always_relevant.count; i++)
            relevancy_add_candidate(pass, entities->always_relevant.items[i]);
        return;
    }
    for (uint32_t slot = 1; slot < entities->slots.count; slot++)
        if (entities->slots.items[slot].synced[AUDIENCE_OWNER])
            relevancy_add_candidate(pass, slot);
}

static void add_changed_candidates(interest_pass *pass)
{
    const replicated_entities *entities = pass->entities;
    if (isinf(pass->viewer->radius)) {
        for (uint32_t i = 0; i < entities->to_evaluate.count; i++)
            relevancy_add_candidate(pass, entities->to_evaluate.items[i]);
        return;
    }
    for (uint32_t i = 0; i < entities->newly_relevant.count; i++) {
        const relevant_slot *each = &entities->newly_relevant.items[i];
        if (!each->player || each->player == pass->viewer->player)
            relevancy_add_candidate(pass, each->slot);
    }
    subtrees_add_changed(pass);
}

static int compare_slots(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Sorts by slot first. The grid's order depends on entities that the client may not see, and the
 * order of its handles would reveal them. */
static void evaluate_candidates(interest_pass *pass)
{
    slot_list *candidates = &pass->candidates;
    for (uint32_t i = 0; i < candidates->count; i++) {
        prefetch(&pass->entities->slots.items[candidates->items[i]], sizeof(slot_state));
        view_prefetch_index(pass->view, candidates->items[i]);
    }
    if (candidates->count > 1)
        qsort(candidates->items, candidates->count, sizeof *candidates->items, compare_slots);
    for (uint32_t i = 0; i < candidates->count; i++) {
        uint32_t slot = candidates->items[i];
        tw_entity entity = entities_at(pass->entities, slot);
        if (entity && (i == 0 || slot != candidates->items[i - 1]))
            relevancy_evaluate(pass, slot, entity);
    }
    candidates->count = 0;
}

static void move_centre(interest_pass *pass)
{
    const tw_view *settings = &pass->viewer->settings;
    viewer *client_viewer = pass->viewer;
    const double given[] = { settings->x, settings->y,
                             spatial_dimensions(pass->entities->index) == 3 ? settings->z : 0 };
    const double *centre = settings->focus ? client_viewer->centre : given;
    tw_entity focus = settings->focus ? settings->focus : client_viewer->player;
    uint32_t anchor =
        ecs_alive(pass->entities->types->world, focus) ? entities_anchor(pass->entities, focus) : 0;
    if (anchor)
        centre = pass->entities->slots.items[anchor].position;

    if (isfinite(centre[0]) && isfinite(centre[1]) && isfinite(centre[2])) {
        client_viewer->margin_left -= sqrt(distance_squared(centre, client_viewer->centre));
        memmove(client_viewer->centre, centre, sizeof client_viewer->centre);
    }
    client_viewer->margin_left -= pass->entities->max_drift;
}

bool interest_update(interest_pass *pass, const replicated_entities *entities,
                     viewer *client_viewer, view *client_view)
{
    pass->entities = entities;
    pass->viewer = client_viewer;
    pass->view = client_view;
    pass->out_of_memory = false;

    const tw_view *settings = &client_viewer->settings;
    double radius = entities->index ? settings->radius : INFINITY;
    bool new_rules = client_viewer->radius == 0 || client_viewer->teams != settings->teams ||
                     client_viewer->room != settings->room ||
                     !isinf(client_viewer->radius) != !isinf(radius);
    bool new_range = new_rules || client_viewer->radius != radius;
    client_viewer->teams = settings->teams;
    client_viewer->room = settings->room;
    client_viewer->radius = radius;
    double margin = pass->entities->max_drift * MARGIN_TICKS;
    pass->enter_radius = radius + margin;
    pass->leave_radius = radius + 1.5 * margin;
    if (pass->entities->index)
        move_centre(pass);

    if (entities->dirty.count)
        apply_dirty_flags(pass);
    if (new_rules)
        add_all_candidates(pass);
    else
        add_changed_candidates(pass);

    if (!isinf(radius) && (new_range || client_viewer->margin_left < 0)) {
        rescan(pass);
        subtrees_find_departed(pass, true);
        /* Spreads the later searches of players who join on the same tick. */
        client_viewer->margin_left =
            margin * (new_rules ? (double)(random_mix(client_viewer->player) % 256) / 256 : 1);
    } else if (!isinf(radius)) {
        find_moved(pass);
        subtrees_find_departed(pass, false);
    }
    evaluate_candidates(pass);
    return !pass->out_of_memory && (!new_range || isinf(radius) || view_reserve_spare(client_view));
}

void interest_pass_free(interest_pass *pass)
{
    array_free(&pass->uncaptured);
    array_free(&pass->candidates);
    array_free(&pass->flagged);
    array_free(&pass->departed);
    array_free(&pass->neighbours);
    array_free(&pass->marks);
}
