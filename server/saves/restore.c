/* Fills a world from an opened save. */
#include "server/ecs/host.h"
#include "server/saves/migration.h"

typedef struct restorer {
    const save *from;
    tw_world *world;
    save_listener listener;
    error *problem;
} restorer;

static bool fail_with_world_error(const restorer *self)
{
    const char *cause = tw_world_error(self->world);
    return error_fail(self->problem, "%s", cause ? cause : "the world refused it");
}

static tw_entity id_of(const restorer *self, uint32_t index)
{
    return (tw_entity)save_number(self->from->generations, index) << 32 | index;
}

static bool restore_entities(const restorer *self)
{
    const save *from = self->from;
    for (uint32_t index = 0; index < from->generations.count; index++)
        if (!ecs_restore_id(self->world, id_of(self, index), save_is_alive(from, index)))
            return fail_with_world_error(self);
    for (uint32_t i = 0; i < from->names.count; i++) {
        const saved_name *name = &from->names.items[i];
        if (!tw_entity_set_name(self->world, id_of(self, name->entity), name->text))
            return fail_with_world_error(self);
    }
    return true;
}

static bool restore_values(const restorer *self, const saved_component *saved,
                           const tw_component *current)
{
    migration plan = { 0 };
    char *value = calloc(1, (size_t)current->size + 1);
    bool done = value ? migration_plan(&plan, saved, current, self->listener, self->problem)
                      : error_fail(self->problem, "out of memory");
    for (uint32_t i = 0; done && i < saved->entities.count; i++) {
        tw_entity entity = id_of(self, save_number(saved->entities, i));
        const char *old = saved->values + (size_t)i * saved->layout->size;
        done =
            migration_apply(&plan, old, value, self->problem) &&
            (tw_component_set(self->world, entity, current, value) || fail_with_world_error(self));
    }
    free(value);
    array_free(&plan);
    return done;
}

static bool restore_components(const restorer *self)
{
    const saved_component *saved = self->from->components.items;
    uint32_t count = self->from->components.count;
    bool is_used[TW_MAX_COMPONENTS] = { false };
    for (uint32_t number = 0; number < ecs_component_count(self->world); number++) {
        const tw_component *current = ecs_component_at(self->world, number);
        uint32_t best = 0, best_match = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t match = migration_match(saved[i].layout->name, current->name, current->was);
            best = match > best_match ? i : best;
            best_match = match > best_match ? match : best_match;
        }
        if (!best_match)
            continue;
        is_used[best] = true;
        if (!current->transient && !restore_values(self, &saved[best], current))
            return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!is_used[i])
            save_warn(self->listener, "%s is no longer in the game, and is left out",
                      saved[i].layout->name);
    return true;
}

static const tw_relation *find_relation(const tw_world *world, const char *name)
{
    const tw_relation *found = tw_relation_find(world, name);
    for (uint32_t i = 0; !found && i < ecs_relation_count(world); i++) {
        const tw_relation *relation = ecs_relation_at(world, i);
        if (migration_match(name, relation->name, relation->was))
            found = relation;
    }
    return found;
}

static bool restore_pairs(const restorer *self, const saved_relation *saved)
{
    const tw_relation *relation = find_relation(self->world, saved->name);
    if (!relation && saved->ends.count)
        save_warn(self->listener, "%.63s is no longer in the game, and its pairs are left out",
                  saved->name);
    for (uint32_t i = 0; relation && i < saved->ends.count; i += 2)
        if (!tw_pair_add(self->world, id_of(self, save_number(saved->ends, i)), relation,
                         id_of(self, save_number(saved->ends, i + 1))))
            return fail_with_world_error(self);
    return true;
}

bool save_restore(const save *self, tw_world *world, save_listener listener, error *problem)
{
    restorer state = { self, world, listener, problem };
    ecs_restore_progress(world, self->tick, self->random_state);
    if (!restore_entities(&state) || !restore_components(&state))
        return false;
    for (uint32_t i = 0; i < self->relations.count; i++)
        if (!restore_pairs(&state, &self->relations.items[i]))
            return false;
    return true;
}
