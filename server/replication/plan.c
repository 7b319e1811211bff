#include "server/replication/plan.h"

#include "common/base/random.h"

bool plan_lists(const plan *self, const number_list *numbers)
{
    bool same = self->part_count == numbers->count;
    for (uint32_t i = 0; same && i < numbers->count; i++)
        same = self->parts[i].number == numbers->items[i];
    return same;
}

static void add_part(plan *self, const schema *types, uint32_t number)
{
    const layout *shape = schema_layout(types, number, self->to);
    const ecs_component *source = types->sources.items[number];
    uint32_t word = self->word_count + 1;
    bool any_plain = shape->leaves.count > shape->trajectory_count;
    self->parts[self->part_count++] =
        (plan_part){ source, shape, number, word, any_plain ? written_component(number) : 0 };
    self->word_count = word + shape->word_count;

    for (uint32_t i = 0; i < shape->leaves.count; i++) {
        const leaf *field = &shape->leaves.items[i];
        if (field->kind == LEAF_TRAJECTORY)
            self->tracks[self->track_count++] =
                (plan_track){ source, field, number, word + field->word };
    }
}

static size_t size_for(size_t part_count, size_t track_count)
{
    return sizeof(plan) + part_count * sizeof(plan_part) + track_count * sizeof(plan_track);
}

static plan *create(pool *blocks, const schema *types, const number_list *numbers, audience to)
{
    size_t track_count = 0;
    for (uint32_t i = 0; i < numbers->count; i++)
        track_count += schema_layout(types, numbers->items[i], to)->trajectory_count;
    plan *made = pool_take(blocks, size_for(numbers->count, track_count));
    if (!made)
        return NULL;
    *made = (plan){ .to = to, .tracks = (plan_track *)(made->parts + numbers->count) };
    for (uint32_t i = 0; i < numbers->count; i++)
        add_part(made, types, numbers->items[i]);
    return made;
}

plan *plan_take(plan_table *table, const schema *types, const number_list *numbers, audience to)
{
    uint64_t hash = to;
    for (uint32_t i = 0; i < numbers->count; i++)
        hash = random_mix(hash + numbers->items[i] + 1);
    plan **link = &table->buckets[hash % PLAN_BUCKETS];
    while (*link && !((*link)->to == to && plan_lists(*link, numbers)))
        link = &(*link)->next;
    if (!*link)
        *link = create(&table->blocks, types, numbers, to);
    if (*link) {
        (*link)->bucket = hash % PLAN_BUCKETS;
        (*link)->users++;
    }
    return *link;
}

void plan_release(plan_table *table, plan *released)
{
    if (--released->users)
        return;
    plan **link = &table->buckets[released->bucket];
    while (*link != released)
        link = &(*link)->next;
    *link = released->next;
    pool_give(&table->blocks, released, size_for(released->part_count, released->track_count));
}

void plan_table_free(plan_table *table)
{
    pool_free(&table->blocks);
}
