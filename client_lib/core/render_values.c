#include "client_lib/core/render_values.h"

#include "protocol/codec/blend.h"

bool render_activate_column(const render_state *render, column *values)
{
    values->active = true;
    for (uint32_t slot = 0; slot < render->entities.count; slot++) {
        const render_entity *drawn = &render->entities.items[slot];
        if (version_block(render->components, drawn->state, values->number) &&
            !column_apply(values, slot, render->ids.items[drawn->id_index], TW_ADDED)) {
            column_deactivate(values);
            return false;
        }
    }
    return true;
}

/* The block that the component is being interpolated towards, or NULL. */
static const uint64_t *blend_target(const render_state *render, const render_entity *drawn,
                                    uint32_t number)
{
    const queued_update *next = drawn->first_update;
    bool blends = next && next->state && render->time > next->blend_from &&
                  next->state->teleports == drawn->state->teleports;
    return blends ? version_block(render->components, next->state, number) : NULL;
}

void *render_value(render_state *render, column *values, uint32_t row)
{
    column_row *cached = &values->rows.items[row];
    const render_entity *drawn = &render->entities.items[cached->slot];
    const queued_update *next = drawn->first_update;
    void *value = column_value(values, row);
    if (render->time <= cached->valid_until && !next)
        return value;

    const uint64_t *block = version_block(render->components, drawn->state, values->number);
    const layout *fields = &values->layouts[drawn->state->audience];
    const uint64_t *target = blend_target(render, drawn, values->number);
    if (cached->valid_until == COLUMN_STALE)
        memset(value, 0, values->description->size);
    double time = target ? next->blend_from : render->time;
    blend_store(fields, block, render_entity_age(drawn, drawn->state, time), value);
    cached->valid_until = target ? 0 : part_moves(fields, block) ? time : INFINITY;
    if (!target)
        return value;

    layout_store(&values->layouts[next->state->audience], target, next->tick - next->state->tick,
                 render->columns.scratch.items);
    if (next->state->audience != drawn->state->audience) /* only the shared fields are in both */
        fields = &values->layouts[AUDIENCE_EVERYONE];
    blend_towards(fields, value, render->columns.scratch.items,
                  (render->time - time) / ((double)next->tick - time));
    return value;
}

/* Drawing a frame pushes the versions out of the cache. In a loop this short their misses overlap,
 * which they do not in render_value. These are real reads, because WebAssembly has no prefetch. */
static void fetch_versions(const render_state *render, const column *values, uint32_t row,
                           uint32_t end)
{
    for (; row < end; row++) {
        const column_row *cached = &values->rows.items[row];
        const volatile version *state = render->entities.items[cached->slot].state;
        if (render->time > cached->valid_until)
            (void)state->tick, (void)state->words[state->word_count - 1];
    }
}

void render_column(render_state *render, column *values)
{
    enum { BATCH = 128 };
    for (uint32_t row = 0, count = values->rows.count; row < count; row++) {
        if (row % BATCH == 0)
            fetch_versions(render, values, row, count - row > BATCH ? row + BATCH : count);
        render_value(render, values, row);
    }
}
