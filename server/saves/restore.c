/* Fills a world from an opened save. */
#include "server/ecs/host.h"
#include "server/saves/restore_pairs.h"
#include "server/saves/restore_values.h"
#include "server/saves/retained.h"
#include "server/saves/retained_items.h"

enum { MAX_WARNINGS = 16 };

static bool restore_entities(const save *from, tw_world *world, error *problem)
{
    for (uint32_t index = 0; index < from->generations.count; index++)
        if (!ecs_restore_id(world, save_id(from, index), save_is_alive(from, index)))
            return save_fail_as_world(world, problem);
    for (uint32_t i = 0; i < from->names.count; i++) {
        const saved_name *name = &from->names.items[i];
        if (!tw_entity_set_name(world, save_id(from, name->entity), name->text))
            return save_fail_as_world(world, problem);
    }
    return true;
}

typedef struct warner {
    save_listener listener;
    uint32_t items;
} warner;

static void warn_of_item(void *context, const retained_item *item)
{
    static const char *const units[2][2] = { { "entities", "entity" }, { "pairs", "pair" } };
    warner *self = context;
    if (self->items++ < MAX_WARNINGS)
        save_warn(self->listener, "the game has no place for %s, so it is retained for %u %s",
                  item->name, item->count,
                  units[item->kind == RETAINED_RELATION][item->count == 1]);
}

static void warn_of_retained(const tw_world *world, save_listener listener)
{
    warner state = { .listener = listener };
    if (listener.warn)
        retained_list(world, 0, warn_of_item, &state);
    if (state.items > MAX_WARNINGS)
        save_warn(listener, "%u more items are retained; tickwire-ctl retained lists them",
                  state.items - MAX_WARNINGS);
}

/* A world that could not be saved would lose more than a refusal does. */
static bool check_size(tw_world *world, error *problem)
{
    return retained_is_empty(world) || save_fits(world) ||
           error_fail(problem, "with what it would retain, the world is larger than 2 GiB");
}

bool save_restore_with(const save *self, tw_world *world, save_migrator *migrate,
                       save_listener listener, error *problem)
{
    sources values;
    ecs_saved_values reader = { self->label.game_version, sources_take, sources_list, &values };
    ecs_restore_progress(world, self->tick, self->random_state);
    bool restored =
        sources_init(&values, self, world, problem) && restore_entities(self, world, problem) &&
        restore_values(&values, problem) && restore_pairs(self, world, problem) &&
        (!migrate || migrate(world, &reader, problem)) && restore_check_misfits(&values, problem) &&
        sources_retain(&values, problem) && check_size(world, problem);
    sources_free(&values);
    if (restored)
        warn_of_retained(world, listener);
    return restored;
}
