#include "server/replication/interest.h"

#include "protocol/base/random.h"
#include "protocol/codec/bits.h"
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

static uint32_t tick_of(const interest_pass *pass)
{
    return (uint32_t)pass->entities->versions.tick;
}

/* MAP_ABSENT unless it is shown. */
static uint32_t shown_handle(const view *shown, uint32_t number)
{
    uint32_t handle = map_get(&shown->handles, number);
    return handle != MAP_ABSENT && shown->entries.items[handle].state == ENTRY_SHOWN ? handle
                                                                                     : MAP_ABSENT;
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
            (shown_handle(pass->shown, anchor) != MAP_ABSENT ||
             shown_handle(pass->shown, roster_slot_of(entity)) != MAP_ABSENT));
}

static void consider(interest_pass *pass, uint32_t number, tw_entity entity)
{
    const schema *types = pass->entities->types;
    const slot *at = &pass->entities->slots.items[number];
    bool owned = entity && schema_owner(types, entity) == pass->eye->player;
    audience to = schema_audience(types, owned);
    if (!at->synced[to] || !may_see(pass, entity)) {
        uint32_t handle = shown_handle(pass->shown, number);
        if (handle != MAP_ABSENT)
            view_remove(pass->shown, handle, ENTRY_LEAVING, tick_of(pass));
        return;
    }

    uint32_t handle = view_show(pass->shown, number, owned, tick_of(pass));
    if (handle == MAP_ABSENT ||
        (!at->replicas[to] && !array_push(pass->uncaptured, 2 * number + to)))
        pass->out_of_memory = true;
    else
        pass->shown->entries.items[handle].has_parent = ecs_parent(types->world, entity) != 0;
}

static void reconsider(interest_pass *pass, uint32_t handle)
{
    uint32_t number = pass->shown->slots.items[handle];
    consider(pass, number, roster_entity_in(pass->entities, number));
}

static void take_news_of(interest_pass *pass, uint32_t handle)
{
    view *shown = pass->shown;
    uint32_t number = shown->slots.items[handle];
    unsigned news = pass->entities->news.items[number];
    const entry *held = &shown->entries.items[handle];
    if (news & NEWS_GONE) {
        view_remove(shown, handle, ENTRY_DESPAWNED, tick_of(pass));
        return;
    }
    if (held->state != ENTRY_SHOWN)
        return;

    if (news & (unsigned)NEWS_CHANGED << schema_audience(pass->entities->types, held->owned))
        view_mark_pending(shown, handle, tick_of(pass));
    if ((news & NEWS_REVIEW) ||
        ((news & NEWS_JUMPED) && !isinf(pass->eye->radius) &&
         (held->has_parent ||
          !is_within(pass, pass->entities->slots.items[number].position, leaving_radius(pass)))))
        reconsider(pass, handle);
}

/* Nearly all news is that a plain entity changed, which needs no look at its entry. Returns the
 * handles of the word that have other news. */
static uint64_t take_plain_changes(interest_pass *pass, uint32_t word)
{
    view *shown = pass->shown;
    const uint8_t *news = pass->entities->news.items;
    const uint32_t *slots = shown->slots.items + 64 * word;
    uint32_t count = shown->slots.count - 64 * word < 64 ? shown->slots.count - 64 * word : 64;
    uint8_t gathered[64] = { 0 };
    for (uint32_t i = 0; i < count; i++)
        gathered[i] = news[slots[i]];

    uint8_t other_news = NEWS_GONE | NEWS_REVIEW | (isinf(pass->eye->radius) ? 0 : NEWS_JUMPED);
    handle_bits *bits = &shown->bits.items[word];
    uint64_t changed = 0, other = 0;
    for (uint32_t i = 0; i < count; i += 8) {
        uint64_t eight = bits_load_word(gathered + i);
        changed |= (uint64_t)bit_for_each_byte(eight, NEWS_CHANGED) << i;
        other |= (uint64_t)bit_for_each_byte(eight, other_news) << i;
    }
    other |= bits->taken & ~bits->plain;
    changed &= ~other;
    for (uint64_t again = changed & bits->pending; again;)
        view_note_missed(&shown->entries.items[view_take_handle(&again, word)]);
    bits->pending |= changed;
    return other;
}

/* Goes through the view or through the news, whichever is less work. */
static void take_news(interest_pass *pass)
{
    enum { PROBE_COST = 16 };
    const roster *entities = pass->entities;
    const view *shown = pass->shown;
    if (!array_reserve(&pass->scratch->handles, shown->slots.count + 1)) {
        pass->out_of_memory = true;
        return;
    }

    uint32_t *handles = pass->scratch->handles.items;
    uint32_t count = 0;
    if (entities->noted.count < shown->slots.count / PROBE_COST) {
        for (uint32_t i = 0; i < entities->noted.count; i++) {
            handles[count] = map_get(&shown->handles, entities->noted.items[i]);
            count += handles[count] != MAP_ABSENT;
        }
    } else {
        for (uint32_t word = 0; word < shown->bits.count; word++)
            for (uint64_t other = take_plain_changes(pass, word); other;)
                handles[count++] = view_take_handle(&other, word);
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
    if (shown_handle(pass->shown, number) == MAP_ABSENT || has_children(pass, number))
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

/* A search is cheaper than a long list of arrivals, and finds just the same ones. */
static void find_arrivals(interest_pass *pass)
{
    const roster *entities = pass->entities;
    double radius = entering_radius(pass);
    for (uint32_t i = 0; i < entities->followers.count; i++)
        if (is_within(pass, entities->followers.items[i].position, radius))
            nominate(pass, entities->followers.items[i].slot);

    if (entities->arrivals.count <= 4 * pass->shown->slots.count + 256) {
        for (uint32_t i = 0; i < entities->arrivals.count; i++)
            if (is_within(pass, entities->arrivals.items[i].position, radius))
                nominate_arrival(pass, entities->arrivals.items[i].slot);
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
    for (uint32_t handle = 0; handle < shown->slots.count; handle++)
        marks[shown->slots.items[handle]] =
            shown->entries.items[handle].state == ENTRY_SHOWN ? SHOWN : 0;

    double entering = entering_radius(pass);
    for (uint32_t i = 0, count = search(pass, leaving_radius(pass)); i < count; i++) {
        const spatial_neighbour *found = &scratch->neighbours.items[i];
        uint32_t number = roster_slot_of(found->entity);
        if (marks[number])
            marks[number] = has_children(pass, number) ? SHOWN : NEAR;
        else if (found->distance_squared <= entering * entering)
            nominate(pass, number);
    }
    for (uint32_t handle = 0; handle < shown->slots.count; handle++) {
        uint32_t number = shown->slots.items[handle];
        if (marks[number] == SHOWN || (marks[number] && shown->entries.items[handle].has_parent))
            nominate(pass, number);
        marks[number] = 0;
    }
}

/* For a new viewer, or one with new rules. */
static void nominate_all(interest_pass *pass)
{
    const roster *entities = pass->entities;
    if (isinf(pass->eye->radius)) {
        for (uint32_t number = 1; number < entities->slots.count; number++)
            if (entities->slots.items[number].synced[AUDIENCE_OWNER])
                nominate(pass, number);
        return;
    }
    for (uint32_t i = 0; i < entities->unbounded.count; i++)
        nominate(pass, entities->unbounded.items[i]);
    for (uint32_t handle = 0; handle < pass->shown->entries.count; handle++)
        if (pass->shown->entries.items[handle].state == ENTRY_SHOWN)
            nominate(pass, pass->shown->slots.items[handle]);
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
}

void interest_scratch_free(interest_scratch *scratch)
{
    array_free(&scratch->handles);
    array_free(&scratch->candidates);
    array_free(&scratch->neighbours);
    array_free(&scratch->marks);
}
