#include "server/saves/restore_values.h"

#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/saves/migration.h"

/* One source on its way into one component. */
typedef struct conversion {
    const sources *all;
    source *from;
    const tw_component *to;
    migration plan;
    char *value; /* room for one of `to` */
    error *problem;
} conversion;

static bool run(conversion self, migration_mode mode, bool (*rows)(conversion *self))
{
    self.value = malloc((size_t)self.to->size + 1);
    bool done = self.value && migration_plan(&self.plan, self.from->saved->layout, self.to, mode)
                    ? rows(&self)
                    : error_fail(self.problem, "out of memory");
    free(self.value);
    array_free(&self.plan);
    return done;
}

static bool set_value(const conversion *self, tw_entity entity)
{
    return tw_component_set(self->all->world, entity, self->to, self->value) ||
           save_fail_as_world(self->all->world, self->problem);
}

static bool copy_rows(conversion *self)
{
    source *from = self->from;
    from->is_placed = from->is_complete = true;
    for (uint32_t row = 0; row < from->saved->entities.count; row++) {
        memcpy(self->value, from->saved->values + source_offset(from, row), self->to->size);
        if (!set_value(self, source_entity(self->all, from, row)))
            return false;
    }
    return true;
}

static bool convert_rows(conversion *self)
{
    source *from = self->from;
    from->is_placed = true;
    if (!source_copy_values(from, &from->left))
        return error_fail(self->problem, "out of memory");
    for (uint32_t row = 0; row < from->saved->entities.count; row++) {
        size_t at = source_offset(from, row);
        memset(self->value, 0, self->to->size);
        migration_row structs = { from->saved->values + at, self->value, .left = from->left + at };
        if (migration_apply(&self->plan, structs) && !source_copy_values(from, &from->untaken))
            return error_fail(self->problem, "out of memory");
        if (!set_value(self, source_entity(self->all, from, row)))
            return false;
    }
    return true;
}

static bool merge_rows(conversion *self)
{
    source *from = self->from;
    from->is_placed = true;
    from->superseded = calloc(1, source_offset(from, from->saved->entities.count) + 1);
    if (!from->superseded)
        return error_fail(self->problem, "out of memory");
    for (uint32_t row = 0; row < from->saved->entities.count; row++) {
        tw_entity entity = source_entity(self->all, from, row);
        const void *present =
            ecs_get(self->all->world, entity, ecs_number(self->all->world, self->to));
        if (present)
            memcpy(self->value, present, self->to->size);
        else if (from->saved->whole)
            memset(self->value, 0, self->to->size);
        else
            continue;
        size_t at = source_offset(from, row);
        migration_apply(&self->plan, (migration_row){ from->saved->values + at, self->value,
                                                      from->left + at, from->superseded + at });
        if (!set_value(self, entity))
            return false;
    }
    return true;
}

static bool check_rows(conversion *self)
{
    const source *from = self->from;
    for (uint32_t row = 0; row < from->saved->entities.count; row++) {
        migration_row structs = { from->untaken + source_offset(from, row), .to = self->value };
        const migration_step *misfit = migration_apply(&self->plan, structs);
        if (misfit &&
            tw_component_has(self->all->world, source_entity(self->all, from, row), self->to))
            return migration_explain(misfit, self->problem);
    }
    return true;
}

/* Of the components that the saved world had, the one whose values `current` gets, or NULL. */
static source *source_for(const sources *self, const tw_component *current)
{
    source *best = NULL;
    uint32_t best_match = 0;
    for (uint32_t i = 0; !current->transient && i < self->all.count; i++) {
        const saved_component *saved = self->all.items[i].saved;
        uint32_t match = description_match(saved->layout->name, current->name, current->was);
        if (!saved->is_retained && match > best_match) {
            best = &self->all.items[i];
            best_match = match;
        }
    }
    return best;
}

bool restore_values(sources *self, error *problem)
{
    for (uint32_t number = 0; number < ecs_component_count(self->world); number++) {
        const tw_component *to = ecs_component_at(self->world, number);
        source *from = source_for(self, to);
        if (from &&
            !run((conversion){ self, from, to, .problem = problem }, MIGRATION_FILL,
                 migration_is_unchanged(from->saved->layout, to) ? copy_rows : convert_rows))
            return false;
    }
    for (uint32_t i = 0; i < self->all.count; i++) {
        source *from = &self->all.items[i];
        if (!from->is_complete && !source_copy_values(from, &from->left))
            return error_fail(problem, "out of memory");
        bool comes_back = from->saved->is_retained && !from->saved->superseded && from->owner &&
                          !from->owner->transient;
        if (comes_back && !run((conversion){ self, from, from->owner, .problem = problem },
                               MIGRATION_MERGE, merge_rows))
            return false;
    }
    return true;
}

bool restore_check_misfits(const sources *self, error *problem)
{
    for (uint32_t number = 0; number < ecs_component_count(self->world); number++) {
        const tw_component *to = ecs_component_at(self->world, number);
        source *from = source_for(self, to);
        if (from && from->untaken &&
            !run((conversion){ self, from, to, .problem = problem }, MIGRATION_FILL, check_rows))
            return false;
    }
    return true;
}
