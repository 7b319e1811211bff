#include "server/replication/interest.h"

#include "protocol/base/random.h"
#include "server/replication/placement.h"

#include <math.h>

static double margin_of(const interest_pass *pass)
{
    return pass->entities->creep * INTEREST_CREEP_TICKS;
}

static double entering_radius(const interest_pass *pass)
{
    return pass->eye->radius + margin_of(pass);
}

/* Further than the way in, so that an entity on the edge does not flicker. */
static double leaving_radius(const interest_pass *pass)
{
    return pass->eye->radius + 1.5 * margin_of(pass);
}

static bool is_within(const interest_pass *pass, const double position[3], double radius)
{
    return roster_distance_squared(position, pass->eye->centre) <= radius * radius;
}

static bool is_shown(const interest_pass *pass, uint32_t number)
{
    return view_find_shown(pass->shown, number) != VIEW_NO_HANDLE;
}

static bool admits(const schema *types, tw_entity entity, const viewer *eye)
{
    const tw_only_player *player = ecs_get(types->world, entity, types->only_player);
    const tw_only_teams *teams = ecs_get(types->world, entity, types->only_teams);
    const tw_only_room *room = ecs_get(types->world, entity, types->only_room);
    return (!player || player->player == eye->player) && (!teams || (teams->teams & eye->teams)) &&
           (!room || room->room == eye->room);
}

static bool may_see(const interest_pass *pass, tw_entity entity)
{
    const schema *types = pass->entities->types;
    bool own = false;
    bool anywhere = isinf(pass->eye->radius);
    uint32_t anchor = 0;
    for (tw_entity at = entity; at; at = ecs_parent(types->world, at)) {
        const tw_visibility *rules = schema_visibility(types, at);
        own |= schema_owner(types, at) == pass->eye->player;
        if (rules->scope == TW_HIDDEN || !(own || admits(types, at, pass->eye)))
            return false;
        anywhere |= rules->scope == TW_ALWAYS;
        if (pass->entities->slots.items[roster_slot_of(at)].positioned)
            anchor = roster_slot_of(at);
    }
    if (own || anywhere || !anchor)
        return true;

    const double *position = pass->entities->slots.items[anchor].position;
    return is_within(pass, position, entering_radius(pass)) ||
           (is_within(pass, position, leaving_radius(pass)) &&
            (is_shown(pass, anchor) || is_shown(pass, roster_slot_of(entity))));
}

static void consider(interest_pass *pass, uint32_t number, tw_entity entity)
{
    const schema *types = pass->entities->types;
    const slot *at = &pass->entities->slots.items[number];
    bool owned = entity && schema_owner(types, entity) == pass->eye->player;
    audience to = schema_audience(types, owned);
    if (!at->synced[to] || !may_see(pass, entity)) {
        uint32_t handle = view_find_shown(pass->shown, number);
        if (handle != VIEW_NO_HANDLE)
            view_remove(pass->shown, handle, ENTRY_LEAVING);
        return;
    }

    uint32_t handle = view_show(pass->shown, number, owned);
    if (handle == VIEW_NO_HANDLE ||
        (!at->replicas[to] && !array_push(pass->uncaptured, 2 * number + to)))
        pass->out_of_memory = true;
    else
        view_entry(pass->shown, handle)->has_parent = ecs_parent(types->world, entity) != 0;
}

static void reconsider(interest_pass *pass, uint32_t handle)
{
    uint32_t number = view_slot(pass->shown, handle);
    consider(pass, number, roster_entity_in(pass->entities, number));
}

static void take_news_of(interest_pass *pass, uint32_t handle)
{
    view *shown = pass->shown;
    uint32_t number = view_slot(shown, handle);
    unsigned news = pass->entities->news.items[number];
    const entry *held = view_entry(shown, handle);
    if (news & NEWS_GONE) {
        view_remove(shown, handle, ENTRY_DESPAWNED);
        return;
    }
    if (held->state != ENTRY_SHOWN)
        return;

    if (news & (unsigned)NEWS_CHANGED << schema_audience(pass->entities->types, held->owned))
        view_mark_pending(shown, handle);
    if ((news & NEWS_REVIEW) ||
        ((news & NEWS_JUMPED) && !isinf(pass->eye->radius) &&
         (held->has_parent ||
          !is_within(pass, pass->entities->slots.items[number].position, leaving_radius(pass)))))
        reconsider(pass, handle);
}

static uint64_t news_of_eight(const uint8_t *news, const uint32_t *slots)
{
    uint64_t eight = 0;
    for (unsigned i = 0; i < 8; i++)
        eight |= (uint64_t)news[slots[i]] << 8 * i;
    return eight;
}

/* Nearly all news is that a plain entity changed, which needs no look at its entry. Returns the
 * page's bits for those that have other news, or are not plain. */
static uint64_t take_plain_changes(const interest_pass *pass, view_page *page)
{
    uint8_t other_news = NEWS_GONE | NEWS_REVIEW | (isinf(pass->eye->radius) ? 0 : NEWS_JUMPED);
    uint64_t changed = 0, other = page->taken & ~page->plain;
    for (unsigned i = 0, count = bit_length(page->taken); i < count; i += 8) {
        uint64_t eight = news_of_eight(pass->entities->news.items, page->slots + i);
        changed |= (uint64_t)bit_for_each_byte(eight, NEWS_CHANGED) << i;
        other |= (uint64_t)bit_for_each_byte(eight, other_news) << i;
    }
    changed &= ~other;
    for (uint64_t again = changed & page->pending; again;)
        view_note_missed(&page->entries[view_take_bit(&again)]);
    page->pending |= changed;
    return other;
}

/* Goes through the view or through the news, whichever is less work. */
static void take_news(interest_pass *pass)
{
    enum { PROBE_COST = 64 };
    const roster *entities = pass->entities;
    const view *shown = pass->shown;
    if (!array_reserve(&pass->scratch->handles, shown->count + 1)) {
        pass->out_of_memory = true;
        return;
    }

    uint32_t *handles = pass->scratch->handles.items;
    uint32_t count = 0;
    if (entities->noted.count < shown->count / PROBE_COST) {
        for (uint32_t i = 0; i < entities->noted.count; i++) {
            handles[count] = view_find(shown, entities->noted.items[i]);
            count += handles[count] != VIEW_NO_HANDLE;
        }
    } else {
        for (uint32_t page = 0; page < shown->pages.count; page++)
            for (uint64_t other = take_plain_changes(pass, &shown->pages.items[page]); other;)
                handles[count++] = page * VIEW_PAGE + view_take_bit(&other);
    }
    for (uint32_t i = 0; i < count; i++)
        take_news_of(pass, handles[i]);
}

static void nominate(interest_pass *pass, uint32_t number)
{
    pass->out_of_memory |= !array_push(&pass->scratch->candidates, number);
}

static bool has_children(const interest_pass *pass, uint32_t number)
{
    const roster *entities = pass->entities;
    return entities->child_count &&
           ecs_first_child(entities->types->world, roster_entity_in(entities, number));
}

/* One that is shown has had its news already, but its children may not be shown yet. */
static void nominate_arrival(interest_pass *pass, uint32_t number)
{
    if (!is_shown(pass, number) || has_children(pass, number))
        nominate(pass, number);
}

static uint32_t search(interest_pass *pass, double radius)
{
    interest_scratch *scratch = pass->scratch;
    for (;;) {
        uint32_t count = spatial_within(pass->entities->index, pass->eye->centre, radius,
                                        scratch->neighbours.items, scratch->neighbours.capacity);
        if (count <= scratch->neighbours.capacity)
            return count;
        if (!array_reserve(&scratch->neighbours, count)) {
            pass->out_of_memory = true;
            return 0;
        }
    }
}

static void scan_arrivals(interest_pass *pass, double radius)
{
    const roster *entities = pass->entities;
    if (!entities->arrivals.count)
        return;
    uint32_t first = placement_strip(entities, pass->eye->centre[0] - radius);
    uint32_t last = placement_strip(entities, pass->eye->centre[0] + radius);
    for (uint32_t strip = first; strip <= last && strip < first + ROSTER_STRIPS; strip++) {
        for (uint32_t after = entities->first_in_strip[strip % ROSTER_STRIPS]; after;) {
            const arrival *each = &entities->arrivals.items[after - 1];
            if (is_within(pass, each->position, radius))
                nominate_arrival(pass, each->slot);
            after = each->next_in_strip;
        }
    }
}

/* A search is cheaper than a long list of arrivals, and finds just the same ones. */
static void find_arrivals(interest_pass *pass)
{
    const roster *entities = pass->entities;
    double radius = entering_radius(pass);
    for (uint32_t i = 0; i < entities->followers.count; i++)
        if (is_within(pass, entities->followers.items[i].position, radius))
            nominate(pass, entities->followers.items[i].slot);

    if (entities->arrivals.count <= 4 * pass->shown->count + 256) {
        scan_arrivals(pass, radius);
        return;
    }
    for (uint32_t i = 0, count = search(pass, radius); i < count; i++) {
        uint32_t number = roster_slot_of(pass->scratch->neighbours.items[i].entity);
        if (entities->news.items[number] & (NEWS_JUMPED | NEWS_REVIEW))
            nominate_arrival(pass, number);
    }
}

/* Nominates all that is near and not shown, and all that is shown and not simply near. */
static void rescan(interest_pass *pass)
{
    enum { SHOWN = 1, NEAR = 2 };
    const view *shown = pass->shown;
    interest_scratch *scratch = pass->scratch;
    if (!array_extend(&scratch->marks, pass->entities->slots.count)) {
        pass->out_of_memory = true;
        return;
    }
    uint8_t *marks = scratch->marks.items;
    for (uint32_t handle = 0; handle < shown->count; handle++)
        marks[view_slot(shown, handle)] =
            view_entry(shown, handle)->state == ENTRY_SHOWN ? SHOWN : 0;

    double entering = entering_radius(pass);
    for (uint32_t i = 0, count = search(pass, leaving_radius(pass)); i < count; i++) {
        const spatial_neighbour *found = &scratch->neighbours.items[i];
        uint32_t number = roster_slot_of(found->entity);
        if (marks[number])
            marks[number] = has_children(pass, number) ? SHOWN : NEAR;
        else if (found->distance_squared <= entering * entering)
            nominate(pass, number);
    }
    for (uint32_t handle = 0; handle < shown->count; handle++) {
        uint32_t number = view_slot(shown, handle);
        if (marks[number] == SHOWN || (marks[number] && view_entry(shown, handle)->has_parent))
            nominate(pass, number);
        marks[number] = 0;
    }
}

/* For a new viewer, or one with new rules. */
static void nominate_all(interest_pass *pass)
{
    const roster *entities = pass->entities;
    for (uint32_t handle = 0; handle < pass->shown->count; handle++)
        if (view_entry(pass->shown, handle)->state == ENTRY_SHOWN)
            nominate(pass, view_slot(pass->shown, handle));
    if (!isinf(pass->eye->radius)) {
        for (uint32_t i = 0; i < entities->unbounded.count; i++)
            nominate(pass, entities->unbounded.items[i]);
        return;
    }
    for (uint32_t number = 1; number < entities->slots.count; number++)
        if (entities->slots.items[number].synced[AUDIENCE_OWNER])
            nominate(pass, number);
}

static void nominate_announced(interest_pass *pass)
{
    const roster *entities = pass->entities;
    if (isinf(pass->eye->radius)) {
        for (uint32_t i = 0; i < entities->reviewed.count; i++)
            nominate(pass, entities->reviewed.items[i]);
        return;
    }
    for (uint32_t i = 0; i < entities->summoned.count; i++) {
        const summons *each = &entities->summoned.items[i];
        if (!each->player || each->player == pass->eye->player)
            nominate(pass, each->slot);
    }
}

static void consider_family(interest_pass *pass, uint32_t number, tw_entity entity)
{
    const tw_world *world = pass->entities->types->world;
    consider(pass, number, entity);
    for (tw_entity child = ecs_first_child(world, entity); child;
         child = ecs_next_sibling(world, child))
        consider_family(pass, roster_slot_of(child), child);
}

static int compare_slots(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* In the order of their slots: the grid's order depends on entities that the client may not see,
 * and would show in its handles. */
static void consider_candidates(interest_pass *pass)
{
    slot_list *candidates = &pass->scratch->candidates;
    if (candidates->count > 1)
        qsort(candidates->items, candidates->count, sizeof *candidates->items, compare_slots);
    for (uint32_t i = 0; i < candidates->count; i++) {
        uint32_t number = candidates->items[i];
        tw_entity entity = roster_entity_in(pass->entities, number);
        if (entity && (i == 0 || number != candidates->items[i - 1]))
            consider_family(pass, number, entity);
    }
    candidates->count = 0;
}

static void move_centre(interest_pass *pass)
{
    const tw_view *rules = pass->rules;
    viewer *eye = pass->eye;
    const double given[] = { rules->x, rules->y,
                             spatial_dimensions(pass->entities->index) == 3 ? rules->z : 0 };
    const double *centre = rules->focus ? eye->centre : given;
    tw_entity focus = rules->focus ? rules->focus : eye->player;
    uint32_t anchor = ecs_alive(pass->entities->types->world, focus)
                          ? placement_anchor(pass->entities, focus)
                          : 0;
    if (anchor)
        centre = pass->entities->slots.items[anchor].position;

    if (isfinite(centre[0]) && isfinite(centre[1]) && isfinite(centre[2])) {
        eye->slack -= sqrt(roster_distance_squared(centre, eye->centre));
        memmove(eye->centre, centre, sizeof eye->centre);
    }
    eye->slack -= pass->entities->creep;
}

void interest_update(interest_pass *pass)
{
    viewer *eye = pass->eye;
    double radius = pass->entities->index ? pass->rules->radius : INFINITY;
    bool new_rules = eye->radius == 0 || eye->teams != pass->rules->teams ||
                     eye->room != pass->rules->room || !isinf(eye->radius) != !isinf(radius);
    bool new_reach = new_rules || eye->radius != radius;
    eye->teams = pass->rules->teams;
    eye->room = pass->rules->room;
    eye->radius = radius;
    if (pass->entities->index)
        move_centre(pass);

    take_news(pass);
    if (new_rules)
        nominate_all(pass);
    else
        nominate_announced(pass);

    if (!isinf(radius) && (new_reach || eye->slack < 0)) {
        rescan(pass);
        /* Players who join together should not go on to search together. */
        eye->slack =
            margin_of(pass) * (new_rules ? (double)(random_mix(eye->player) % 256) / 256 : 1);
    } else if (!isinf(radius)) {
        find_arrivals(pass);
    }
    consider_candidates(pass);
    if (new_reach && !isinf(radius))
        pass->out_of_memory |= !view_leave_room(pass->shown);
}

void interest_scratch_free(interest_scratch *scratch)
{
    array_free(&scratch->handles);
    array_free(&scratch->candidates);
    array_free(&scratch->neighbours);
    array_free(&scratch->marks);
}
