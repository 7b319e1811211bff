/* Lists the memory that replication reads in a tick. Replicas and views are left out: the loops
 * over them prefetch ahead, which overlaps with their work. */
#include "server/replication/state.h"

#include "protocol/codec/record.h"

/* For an array that is empty between ticks. */
#define add_scratch(lines, array, expected) \
    working_set_add(lines, (array)->items, (expected) * sizeof *(array)->items)

static void list_plan(const capture_plan *plan, working_set *lines)
{
    working_set_add(lines, plan,
                    (size_t)((char *)(plan->tracks + plan->track_count) - (char *)plan));
    for (uint32_t i = 0; i < plan->part_count; i++) {
        working_set_add(lines, plan->parts[i].fields, sizeof(layout));
        working_set_add_array(lines, &plan->parts[i].fields->leaves);
    }
}

/* Between ticks, `to_capture` holds the entities that move. */
static void list_entities(const replicated_entities *entities, working_set *lines)
{
    const history *versions = &entities->versions;
    const slot_list *moving = &entities->to_capture;
    ecs_change_log_list_working_set(entities->change_log, lines);
    working_set_add_array(lines, &entities->dirty_flags);
    working_set_add_array(lines, moving);
    add_scratch(lines, &entities->dirty, moving->count / 2 + 1);
    add_scratch(lines, &versions->block, 1);
    for (uint32_t i = 0; moving->count && i < versions->plans.plans.count; i++)
        list_plan(versions->plans.plans.items[i], lines);
    for (uint32_t i = 0; i < moving->count && !working_set_is_full(lines); i++)
        working_set_add(lines, &entities->slots.items[moving->items[i]], sizeof(slot_state));
}

static void list_worker(const worker_state *worker, working_set *lines)
{
    const encoder *records = &worker->selection.records;
    working_set_add(lines, worker, sizeof *worker);
    add_scratch(lines, &worker->interest.flagged, 1);
    add_scratch(lines, &worker->selection.chosen, records->expected / 2);
    add_scratch(lines, &worker->snapshot, 2 * records->expected + 1);
    add_scratch(lines, &records->cells, records->expected ? records->cells.capacity : 0);
    add_scratch(lines, &records->encodings, records->expected);
    add_scratch(lines, &records->requests, records->expected / 2);
    add_scratch(lines, &records->blocks, 2 * records->expected);
    add_scratch(lines, &records->bytes, records->expected);
}

void replication_list_working_set(const replication *self, working_set *lines)
{
    /* The rest of the struct is tables, of which a tick reads little. */
    working_set_add(lines, self, offsetof(replication, entities.versions.replaced.pages));
    working_set_add_array(lines, &self->subscribers);
    working_set_add_array(lines, &self->component_bits);
    ecs_change_log_list_working_set(self->view_writes, lines);
    working_set_add_array(lines, &self->types.wire_numbers);
    working_set_add_array(lines, &self->types.components.input_layout.leaves);
    list_worker(&self->workers.items[0], lines);
    list_entities(&self->entities, lines);
    for (uint32_t i = 0; i < self->subscribers.count && !working_set_is_full(lines); i++)
        working_set_add(lines, self->subscribers.items[i], offsetof(subscriber, window.snapshots));
}
