#include "server/saves/sources.h"

#include "protocol/schema/description.h"
#include "protocol/schema/list.h"
#include "protocol/schema/path.h"
#include "protocol/schema/scalar.h"
#include "server/ecs/host.h"
#include "server/saves/migration.h"
#include "server/saves/retained.h"

static const tw_component *find_owner(const tw_world *world, const char *name)
{
    const tw_component *found = tw_component_find(world, name);
    for (uint32_t i = 0; !found && i < ecs_component_count(world); i++) {
        const tw_component *component = ecs_component_at(world, i);
        if (description_match(name, component->name, component->was))
            found = component;
    }
    return found;
}

bool sources_init(sources *self, const save *from, tw_world *world, error *problem)
{
    *self = (sources){ .from = from, .world = world };
    for (uint32_t i = 0; i < from->components.count; i++) {
        const saved_component *saved = &from->components.items[i];
        source item = { saved, .owner = find_owner(world, saved->layout->name) };
        if (!array_push(&self->all, item))
            return error_fail(problem, "out of memory");
    }
    return true;
}

void sources_free(sources *self)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        source *item = &self->all.items[i];
        free(item->left);
        free(item->superseded);
        free(item->untaken);
        free(item->was_taken);
        map_free(&item->rows);
    }
    array_free(&self->all);
}

bool source_copy_values(const source *item, char **copy)
{
    size_t size = source_offset(item, item->saved->entities.count);
    if (!*copy && (*copy = malloc(size + 1)))
        memcpy(*copy, item->saved->values, size);
    return *copy != NULL;
}

/* For the game's `migrate`. */

static bool prepare(const sources *self, source *item)
{
    uint32_t count = item->saved->entities.count;
    if (item->was_taken)
        return true;
    for (uint32_t row = 0; row < count; row++)
        if (!map_put(&item->rows, source_entity(self, item, row), row))
            return false;
    item->was_taken = calloc((size_t)count + 1, sizeof *item->was_taken);
    return item->was_taken != NULL;
}

/* The next source whose name is the first `length` bytes of `name`, or NULL. */
static source *next_named(const sources *self, uint32_t *cursor, const char *name, size_t length)
{
    while (*cursor < self->all.count) {
        source *item = &self->all.items[(*cursor)++];
        const char *own_name = item->saved->layout->name;
        if (strncmp(own_name, name, length) != 0 || own_name[length])
            continue;
        if (prepare(self, item))
            return item;
        ecs_raise(self->world, "out of memory");
    }
    return NULL;
}

static bool is_zero(const tw_value *value)
{
    if (value->type == TW_STRING)
        return !*value->as.text;
    if (value->type == TW_QUAT)
        return scalar_is_zero((const char *)&value->as.quat, sizeof(tw_quat));
    return value->type == TW_BOOL ? !value->as.boolean : !value->as.natural;
}

static void clear_element(const source *item, char *values, uint32_t row, const tw_field *element)
{
    if (values)
        memset(values + source_offset(item, row) + element->offset, 0, element->size);
}

static bool take_field(source *item, uint32_t row, const char *path, tw_value *value)
{
    const saved_component *saved = item->saved;
    const char *data = saved->values + source_offset(item, row);
    path_target found;
    if (!path_locate(saved->layout, path, &found) || !scalar_get(&found.element, data, value))
        return false;
    /* In what was retained of a component, zero stands for a value that is not there. */
    if (saved->whole ? !path_is_in_use(&found, data) : is_zero(value))
        return false;
    if (found.counted.count_type)
        return true; /* it goes with the last of its elements */
    clear_element(item, item->left, row, &found.element);
    clear_element(item, item->superseded, row, &found.element);
    clear_element(item, item->untaken, row, &found.element);
    return true;
}

bool sources_take(void *context, tw_entity entity, const char *path, tw_value *value)
{
    size_t length = strcspn(path, ".");
    source *item;
    for (uint32_t cursor = 0; entity && (item = next_named(context, &cursor, path, length));) {
        uint32_t row = map_get(&item->rows, entity);
        tw_value found = { TW_BOOL, .as.boolean = true };
        if (row == MAP_ABSENT ||
            (path[length] && !take_field(item, row, path + length + 1, &found)))
            continue;
        item->was_taken[row] = true;
        *value = found;
        return true;
    }
    return false;
}

uint32_t sources_list(void *context, const char *component, tw_entity *entities, uint32_t capacity)
{
    const sources *self = context;
    hash_map listed = { 0 };
    const source *item;
    for (uint32_t cursor = 0; (item = next_named(self, &cursor, component, strlen(component)));) {
        for (uint32_t row = 0; row < item->saved->entities.count; row++) {
            tw_entity entity = source_entity(self, item, row);
            if (!ecs_alive(self->world, entity) || map_get(&listed, entity) != MAP_ABSENT)
                continue;
            if (listed.count < capacity)
                entities[listed.count] = entity;
            if (!map_put(&listed, entity, 0))
                ecs_raise(self->world, "out of memory");
        }
    }
    uint32_t count = listed.count;
    map_free(&listed);
    return count;
}

/* Retaining what is left. */

static bool is_worth_retaining(const sources *self, const source *item, uint32_t row,
                               const char *value, bool whole)
{
    tw_entity entity = source_entity(self, item, row);
    bool holds_data = !scalar_is_zero(value, item->saved->layout->size);
    if (!ecs_alive(self->world, entity))
        return false;
    if (whole)
        return holds_data || !item->was_taken || !item->was_taken[row];
    const tw_component *owner = item->owner;
    return holds_data &&
           (!owner || owner->transient || tw_component_has(self->world, entity, owner));
}

static bool retain_rows(const sources *self, const source *item, const char *values,
                        bool superseded)
{
    bool whole = item->saved->whole && !item->is_placed;
    retained_component *retained = NULL;
    for (uint32_t row = 0; values && row < item->saved->entities.count; row++) {
        const char *value = values + source_offset(item, row);
        if (!is_worth_retaining(self, item, row, value, whole))
            continue;
        if (!retained) {
            retained = retained_add_component(self->world, item->saved->layout, item->owner);
            if (!retained)
                return false;
            retained->whole = whole;
            retained->superseded = superseded;
        }
        if (!retained_add_row(retained, source_entity(self, item, row), value))
            return false;
    }
    return true;
}

static void settle_lists(const source *item)
{
    const saved_component *saved = item->saved;
    if (!item->is_placed || !item->left || !list_is_within(saved->layout))
        return;
    for (uint32_t row = 0; row < saved->entities.count; row++) {
        size_t at = source_offset(item, row);
        migration_settle(saved->layout, saved->values + at, item->left + at);
    }
}

bool sources_retain(sources *self, error *problem)
{
    for (uint32_t i = 0; i < self->all.count; i++) {
        const source *item = &self->all.items[i];
        settle_lists(item);
        /* Its owner had the choice of two of the save's components, and took the other. */
        bool lost =
            !item->saved->is_retained && !item->is_placed && item->owner && !item->owner->transient;
        if (!item->is_complete &&
            !(retain_rows(self, item, item->left, item->saved->superseded || lost) &&
              retain_rows(self, item, item->superseded, true)))
            return error_fail(problem, "out of memory");
    }
    return retained_of(self->world)->components.count <= RETAINED_MAX_LAYOUTS ||
           error_fail(problem, "it would retain more than %d layouts; discard some first",
                      RETAINED_MAX_LAYOUTS);
}
