#include "server/replication/interest.h"

#include "common/base/random.h"
#include "server/replication/news.h"
#include "server/replication/placement.h"
#include "server/replication/sight.h"

#include <math.h>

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
    if (!sight_is_shown(pass, number) || has_children(pass, number))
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
            if (sight_is_within(pass, each->position, radius))
                nominate_arrival(pass, each->slot);
            after = each->next_in_strip;
        }
    }
}

/* A search is cheaper than a long list of arrivals, and finds just the same ones. */
static void find_arrivals(interest_pass *pass)
{
    const roster *entities = pass->entities;
    double radius = sight_entering_radius(pass);
    for (uint32_t i = 0; i < entities->followers.count; i++)
        if (sight_is_within(pass, entities->followers.items[i].position, radius))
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

    double entering = sight_entering_radius(pass);
    for (uint32_t i = 0, count = search(pass, sight_leaving_radius(pass)); i < count; i++) {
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
    sight_consider(pass, number, entity);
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

    news_take(pass);
    if (new_rules)
        nominate_all(pass);
    else
        nominate_announced(pass);

    if (!isinf(radius) && (new_reach || eye->slack < 0)) {
        rescan(pass);
        /* Players who join together should not go on to search together. */
        eye->slack =
            sight_margin(pass) * (new_rules ? (double)(random_mix(eye->player) % 256) / 256 : 1);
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
