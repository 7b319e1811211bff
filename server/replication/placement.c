#include "server/replication/placement.h"

uint32_t placement_anchor(const roster *self, tw_entity entity)
{
    uint32_t anchor = 0;
    for (; entity; entity = ecs_parent(self->types->world, entity))
        if (self->slots.items[roster_slot_of(entity)].positioned)
            anchor = roster_slot_of(entity);
    return anchor;
}

static void spread(roster *self, tw_entity entity, unsigned news)
{
    const tw_world *world = self->types->world;
    uint32_t number = roster_slot_of(entity);
    news |= NEWS_SPREAD;
    if ((self->news.items[number] & news) == news)
        return;
    /* What it had before must reach its descendants too, now that it is marked as spread. */
    news |= self->news.items[number] & (NEWS_JUMPED | NEWS_REVIEW);
    roster_note(self, number, news);
    for (tw_entity child = ecs_first_child(world, entity); child;
         child = ecs_next_sibling(world, child))
        spread(self, child, news);
}

static void summon(roster *self, uint32_t number, tw_entity player)
{
    slot *at = &self->slots.items[number];
    self->out_of_memory |= !array_push(&self->summoned, (summons){ player, number });
    if (!at->listed_unbounded)
        self->out_of_memory |= !array_push(&self->unbounded, number);
    at->unbounded = at->listed_unbounded = true;
}

static arrival arrival_at(const roster *self, uint32_t place, uint32_t number)
{
    const double *position = self->slots.items[place].position;
    return (arrival){ { position[0], position[1], position[2] }, number, 0 };
}

uint32_t placement_strip(const roster *self, double x)
{
    /* The outermost take all beyond them, and the first takes NaN. */
    double strip = x / self->cell_size + 0x1p30;
    return strip > 0x1p31 ? 1U << 31 : strip > 0 ? (uint32_t)strip : 0;
}

static void chain_arrivals(roster *self)
{
    memset(self->first_in_strip, 0, sizeof self->first_in_strip);
    for (uint32_t i = 0; i < self->arrivals.count; i++) {
        arrival *each = &self->arrivals.items[i];
        uint32_t *first =
            &self->first_in_strip[placement_strip(self, each->position[0]) % ROSTER_STRIPS];
        each->next_in_strip = *first;
        *first = i + 1;
    }
}

static void review(roster *self, uint32_t number, tw_entity entity)
{
    self->slots.items[number].unbounded = false;
    self->out_of_memory |= !array_push(&self->reviewed, number);

    /* The anchor gets no news by this, or a hidden child would show in when its parent is seen. */
    uint32_t anchor = placement_anchor(self, entity);
    if (anchor && anchor != number)
        self->out_of_memory |= !array_push(&self->followers, arrival_at(self, anchor, number));

    bool everywhere = !anchor;
    for (; entity && !everywhere; entity = ecs_parent(self->types->world, entity)) {
        everywhere = schema_visibility(self->types, entity)->scope == TW_ALWAYS;
        tw_entity owner = schema_owner(self->types, entity);
        if (owner)
            summon(self, number, owner);
    }
    if (everywhere)
        summon(self, number, 0);
}

/* For a slot with nothing for anyone else, who must not notice what it has for its owner. */
static void review_for_owner(roster *self, uint32_t number)
{
    self->slots.items[number].unbounded = false;
    tw_entity entity = roster_entity_in(self, number);
    tw_entity owner = entity ? schema_owner(self->types, entity) : 0;
    if (!owner)
        return;
    self->out_of_memory |= !array_push(&self->reviewed, number);
    summon(self, number, owner);
}

void placement_announce(roster *self)
{
    /* Spreading lengthens the list, with slots that need no more of it. */
    for (uint32_t i = 0, count = self->noted.count; i < count; i++) {
        uint32_t number = self->noted.items[i];
        unsigned news = self->news.items[number] & (NEWS_JUMPED | NEWS_REVIEW);
        tw_entity entity = news ? roster_entity_in(self, number) : 0;
        if (entity)
            spread(self, entity, news);
    }

    for (uint32_t i = 0; i < self->noted.count; i++) {
        uint32_t number = self->noted.items[i];
        unsigned news = self->news.items[number];
        const slot *at = &self->slots.items[number];
        if (!at->synced[AUDIENCE_EVERYONE] && (news & (NEWS_REVIEW | NEWS_RESHAPED)))
            review_for_owner(self, number);
        else if (news & NEWS_REVIEW)
            review(self, number, roster_entity_in(self, number));
        if ((news & (NEWS_JUMPED | NEWS_REVIEW)) && at->positioned)
            self->out_of_memory |= !array_push(&self->arrivals, arrival_at(self, number, number));
    }
    if (self->arrivals.count)
        chain_arrivals(self);
}

void placement_tidy(roster *self)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->unbounded.count; i++) {
        slot *at = &self->slots.items[self->unbounded.items[i]];
        at->listed_unbounded = at->unbounded;
        if (at->unbounded)
            self->unbounded.items[kept++] = self->unbounded.items[i];
    }
    self->unbounded.count = kept;
}
