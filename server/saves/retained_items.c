#include "server/saves/retained_items.h"

#include "protocol/schema/description.h"
#include "protocol/schema/scalar.h"
#include "server/saves/migration.h"
#include "server/saves/retained.h"

#include <stdio.h>

static retained_item whole_item(const retained_component *component)
{
    retained_item item = { .kind = RETAINED_COMPONENT,
                           .superseded = component->superseded,
                           .layout = component->layout };
    snprintf(item.name, sizeof item.name, "%s", component->layout->name);
    return item;
}

/* A component's parts are numbered: its fields, and then its bytes that no field describes. */
static retained_item item_at(const retained_component *component, uint32_t number)
{
    const tw_component *layout = component->layout;
    const tw_field *field = number < layout->field_count ? &layout->fields[number] : NULL;
    retained_item item = { .kind = field ? RETAINED_FIELD : RETAINED_BYTES,
                           .superseded = component->superseded,
                           .layout = layout,
                           .field = field };
    snprintf(item.name, sizeof item.name, "%s%s%s", layout->name,
             field ? "." : RETAINED_BYTES_SUFFIX, field ? field->name : "");
    return item;
}

static uint32_t count_nonzero(const char *bytes, uint32_t size)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < size; i++)
        count += bytes[i] != 0;
    return count;
}

/* Empty unless the field is a list. */
static tw_field count_of(const tw_field *field)
{
    return field->count_type ? description_count_field(field) : (tw_field){ 0 };
}

static bool row_holds(const retained_item *item, const char *row)
{
    if (item->kind == RETAINED_COMPONENT)
        return true;
    if (item->field)
        return !scalar_is_zero(row + item->field->offset, item->field->size);
    uint32_t undescribed = count_nonzero(row, item->layout->size);
    for (uint32_t i = 0; i < item->layout->field_count; i++) {
        const tw_field *field = &item->layout->fields[i];
        tw_field count = count_of(field);
        undescribed -= count_nonzero(row + field->offset, field->size) +
                       count_nonzero(row + count.offset, count.size);
    }
    return undescribed > 0;
}

/* Listing. */

typedef struct listing {
    const tw_world *world;
    tw_entity entity; /* zero for all */
    retained_visitor *visit;
    void *context;
} listing;

static void count_rows(const listing *self, const retained_component *component,
                       retained_item *item)
{
    uint32_t first = self->entity ? map_get(&component->rows, self->entity) : 0;
    if (first == MAP_ABSENT)
        return;
    uint32_t end = self->entity ? first + 1 : component->entities.count;
    for (uint32_t row = first; row < end; row++) {
        const char *value = retained_row(component, row);
        if (row_holds(item, value) && tw_alive(self->world, component->entities.items[row])) {
            item->count++;
            item->value = value;
        }
    }
}

static void list_item(const listing *self, const retained_component *component, retained_item item)
{
    count_rows(self, component, &item);
    if (item.count)
        self->visit(self->context, &item);
}

static void list_component(const listing *self, const retained_component *component)
{
    if (component->whole)
        list_item(self, component, whole_item(component));
    else
        for (uint32_t number = 0; number <= component->layout->field_count; number++)
            list_item(self, component, item_at(component, number));
}

static void list_relation(const listing *self, const retained_relation *relation)
{
    retained_item item = { .kind = RETAINED_RELATION,
                           .superseded = relation->superseded,
                           .relation = relation };
    snprintf(item.name, sizeof item.name, "%s", relation->name);
    for (uint32_t i = 0; i < relation->pairs.count; i++) {
        retained_pair pair = relation->pairs.items[i];
        item.count += (!self->entity || pair.source == self->entity) &&
                      retained_pair_is_alive(self->world, pair);
    }
    if (item.count)
        self->visit(self->context, &item);
}

void retained_list(const tw_world *world, tw_entity entity, retained_visitor *visit, void *context)
{
    const retained_data *data = retained_of(world);
    listing self = { world, entity, visit, context };
    for (uint32_t i = 0; i < data->components.count; i++)
        list_component(&self, data->components.items[i]);
    for (uint32_t i = 0; i < data->relations.count; i++)
        list_relation(&self, data->relations.items[i]);
}

/* Discarding. */

/* Zeroes these bytes of every row, and drops the rows that then hold nothing. */
static void clear(retained_component *component, tw_field range)
{
    for (uint32_t row = 0; range.size && row < component->entities.count; row++) {
        char *value = retained_row(component, row);
        memset(value + range.offset, 0, range.size);
        if (!component->whole && scalar_is_zero(value, component->layout->size))
            component->entities.items[row] = 0;
    }
}

static bool discard_item(const tw_world *world, retained_component *component, retained_item item)
{
    count_rows(&(listing){ .world = world }, component, &item);
    if (item.field) {
        clear(component, *item.field);
        clear(component, count_of(item.field));
    }
    for (uint32_t i = 0; !item.field && i < migration_gap_count(item.layout); i++)
        clear(component, migration_gap(item.layout, i));
    return item.count > 0;
}

static bool discard_from(const tw_world *world, retained_component *component, const char *name)
{
    bool is_all = !name || strcmp(name, component->layout->name) == 0;
    bool found = is_all && retained_count_rows(world, component);
    for (uint32_t number = 0; !is_all && number <= component->layout->field_count; number++) {
        retained_item item = item_at(component, number);
        if (strcmp(name, item.name) == 0)
            found = discard_item(world, component, item);
    }
    if (is_all || !retained_count_rows(world, component))
        retained_drop_rows(component);
    return found;
}

bool retained_discard(tw_world *world, const char *name)
{
    const retained_data *data = retained_of(world);
    bool found = false;
    for (uint32_t i = 0; i < data->components.count; i++)
        found |= discard_from(world, data->components.items[i], name);
    for (uint32_t i = 0; i < data->relations.count; i++) {
        retained_relation *relation = data->relations.items[i];
        if (name && strcmp(name, relation->name) != 0)
            continue;
        found |= retained_count_pairs(world, relation) > 0;
        array_free(&relation->pairs);
    }
    return found;
}
