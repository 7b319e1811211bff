#include "server/replication/capture/capture_plan.h"

#include "common/base/random.h"

#include <assert.h>

bool plan_has_components(const capture_plan *self, const number_list *numbers)
{
    bool same = self->part_count == numbers->count;
    for (uint32_t i = 0; same && i < numbers->count; i++)
        same = self->parts[i].number == numbers->items[i];
    return same;
}

static void add_part(capture_plan *self, const schema *types, uint32_t number)
{
    const layout *fields = schema_layout(types, number, self->to);
    const ecs_component *source = types->sources.items[number];
    uint32_t word = self->word_count + 1;
    bool any_stepped = fields->leaves.count > fields->trajectory_count;
    self->parts[self->part_count++] =
        (plan_part){ source, fields, number, word, any_stepped ? written_component(number) : 0 };
    self->word_count = word + fields->word_count;

    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        const leaf *field = &fields->leaves.items[i];
        if (field->kind == LEAF_TRAJECTORY)
            self->tracks[self->track_count++] =
                (plan_track){ source, fit_field_of(field), number, word + field->word };
    }
}

static size_t plan_size(size_t part_count, size_t track_count)
{
    return sizeof(capture_plan) + part_count * sizeof(plan_part) + track_count * sizeof(plan_track);
}

capture_plan *plan_acquire(plan_table *table, const schema *types, const number_list *numbers,
                           audience to)
{
    uint64_t key = to;
    for (uint32_t i = 0; i < numbers->count; i++)
        key = random_mix(key + numbers->items[i] + 1);
    /* A key is odd, so never zero. If another plan has it, the next odd key is tried. */
    key |= 1;
    for (uint32_t index; (index = map_get(&table->index_by_key, key)) != MAP_ABSENT; key += 2) {
        capture_plan *found = table->plans.items[index];
        if (found->to == to && plan_has_components(found, numbers)) {
            found->references++;
            return found;
        }
    }

    size_t track_count = 0;
    for (uint32_t i = 0; i < numbers->count; i++)
        track_count += schema_layout(types, numbers->items[i], to)->trajectory_count;
    capture_plan *created = pool_allocate(&table->blocks, plan_size(numbers->count, track_count));
    if (!created || !array_reserve(&table->plans, table->plans.count + 1) ||
        !map_put(&table->index_by_key, key, table->plans.count))
        return NULL; /* `created` is freed with the pool */
    *created = (capture_plan){ .key = key,
                               .references = 1,
                               .to = to,
                               .tracks = (plan_track *)(created->parts + numbers->count) };
    for (uint32_t i = 0; i < numbers->count; i++)
        add_part(created, types, numbers->items[i]);
    return table->plans.items[table->plans.count++] = created;
}

void plan_release(plan_table *table, capture_plan *released)
{
    assert(released->references > 0);
    if (--released->references)
        return;
    uint32_t index = map_get(&table->index_by_key, released->key);
    capture_plan *last = table->plans.items[index] = table->plans.items[--table->plans.count];
    map_probe(&table->index_by_key, last->key)->value = index;
    map_remove(&table->index_by_key, released->key);
    pool_release(&table->blocks, released, plan_size(released->part_count, released->track_count));
}

void plan_table_free(plan_table *table)
{
    array_free(&table->plans);
    map_free(&table->index_by_key);
    pool_free(&table->blocks);
}
