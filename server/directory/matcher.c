#include "server/directory/matcher.h"

#include "server/directory/find_request.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

/* That one party looks at, so that a round's cost grows only in step with the queue. */
enum { MAX_NEIGHBOURS = 2 * FIND_MAX_PLAYERS };

/* The parties that still wait, as a list in order of skill. */
typedef struct node {
    match_party *party;
    struct node *lower, *higher;
} node;

/* Parties that all accept each other, and the sizes that they can add up to. */
typedef struct candidates {
    double lowest, highest;              /* skills among them */
    double floor, ceiling;               /* skills that all of them accept */
    node *last_of[FIND_MAX_PLAYERS + 1]; /* by size: the party that completes it, or NULL */
} candidates;

double matcher_range(const match_party *party, int64_t now_ms)
{
    double waited_ms = fmax((double)(now_ms - party->since_ms), 0);
    return party->skill_range * (1 + waited_ms / MATCHER_WIDENING_MS);
}

static bool include(candidates *self, const match_party *party, int64_t now_ms)
{
    double skill = party->skill, range = matcher_range(party, now_ms);
    if (skill < self->floor || skill > self->ceiling || self->lowest < skill - range ||
        self->highest > skill + range)
        return false;
    self->lowest = fmin(self->lowest, skill);
    self->highest = fmax(self->highest, skill);
    self->floor = fmax(self->floor, skill - range);
    self->ceiling = fmin(self->ceiling, skill + range);
    return true;
}

/* A step of subset sum. It goes downwards, so that no size counts the party twice. */
static void consider(candidates *self, node *next, const match_rules *rules)
{
    uint32_t size = next->party->size;
    if (include(self, next->party, rules->now_ms))
        for (uint32_t total = rules->players; total > size; total--)
            if (!self->last_of[total] && self->last_of[total - size])
                self->last_of[total] = next;
}

static void gather(candidates *self, node *chooser, const match_rules *rules)
{
    double skill = chooser->party->skill;
    *self = (candidates){ skill, skill, -INFINITY, .ceiling = INFINITY };
    include(self, chooser->party, rules->now_ms);
    self->last_of[chooser->party->size] = chooser;

    node *lower = chooser->lower, *higher = chooser->higher;
    for (int i = 0; i < MAX_NEIGHBOURS && !self->last_of[rules->players]; i++) {
        lower = lower && lower->party->skill >= self->floor ? lower : NULL;
        higher = higher && higher->party->skill <= self->ceiling ? higher : NULL;
        if (lower && (!higher || skill - lower->party->skill <= higher->party->skill - skill)) {
            consider(self, lower, rules);
            lower = lower->lower;
        } else if (higher) {
            consider(self, higher, rules);
            higher = higher->higher;
        } else {
            break;
        }
    }
}

static void take(node *taken, uint32_t match)
{
    assert(!taken->party->match);
    taken->party->match = match;
    if (taken->lower)
        taken->lower->higher = taken->higher;
    if (taken->higher)
        taken->higher->lower = taken->lower;
}

static bool form_match(node *chooser, uint32_t match, const match_rules *rules)
{
    candidates found;
    gather(&found, chooser, rules);
    uint32_t total = rules->players;
    while (!found.last_of[total])
        total--;
    bool is_overdue = rules->now_ms >= chooser->party->deadline_ms;
    if (total < (is_overdue ? rules->min_players : rules->players))
        return false;
    for (; total; total -= found.last_of[total]->party->size)
        take(found.last_of[total], match);
    return true;
}

static int compare_ages(const match_party *a, const match_party *b)
{
    if (a->since_ms != b->since_ms)
        return a->since_ms < b->since_ms ? -1 : 1;
    return (a > b) - (a < b);
}

static int by_skill(const void *first, const void *second)
{
    const match_party *a = ((const node *)first)->party, *b = ((const node *)second)->party;
    return a->skill != b->skill ? (a->skill > b->skill) - (a->skill < b->skill)
                                : compare_ages(a, b);
}

static int by_age(const void *a, const void *b)
{
    return compare_ages((*(node *const *)a)->party, (*(node *const *)b)->party);
}

static void form_matches(node *nodes, node **turns, uint32_t count, const match_rules *rules)
{
    qsort(nodes, count, sizeof *nodes, by_skill);
    for (uint32_t i = 0; i < count; i++) {
        nodes[i].lower = i > 0 ? &nodes[i - 1] : NULL;
        nodes[i].higher = i + 1 < count ? &nodes[i + 1] : NULL;
        turns[i] = &nodes[i];
    }
    qsort(turns, count, sizeof(node *), by_age);
    uint32_t matches = 0;
    for (uint32_t i = 0; i < count; i++)
        matches += !turns[i]->party->match && form_match(turns[i], matches + 1, rules);
}

bool matcher_run(match_party *parties, uint32_t count, const match_rules *rules)
{
    assert(rules->players <= FIND_MAX_PLAYERS);
    node *nodes = calloc((size_t)count + 1, sizeof *nodes);
    node **turns = calloc((size_t)count + 1, sizeof(node *));
    bool has_memory = nodes && turns;
    for (uint32_t i = 0; has_memory && i < count; i++) {
        assert(parties[i].size >= 1 && parties[i].size <= rules->players);
        nodes[i].party = &parties[i];
    }
    if (has_memory)
        form_matches(nodes, turns, count, rules);
    free(nodes);
    free(turns);
    return has_memory;
}
