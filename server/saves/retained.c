#include "server/saves/retained.h"

#include "protocol/codec/attributes.h"
#include "server/ecs/host.h"

const retained_data *retained_of(const tw_world *world)
{
    static const retained_data none;
    const retained_data *self = ecs_retained(world);
    return self ? self : &none;
}

uint32_t retained_count_rows(const tw_world *world, const retained_component *self)
{
    uint32_t count = 0;
    for (uint32_t row = 0; row < self->entities.count; row++)
        count += ecs_alive(world, self->entities.items[row]);
    return count;
}

uint32_t retained_count_pairs(const tw_world *world, const retained_relation *self)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->pairs.count; i++)
        count += retained_pair_is_alive(world, self->pairs.items[i]);
    return count;
}

bool retained_is_empty(const tw_world *world)
{
    const retained_data *self = retained_of(world);
    for (uint32_t i = 0; i < self->components.count; i++)
        if (retained_count_rows(world, self->components.items[i]))
            return false;
    for (uint32_t i = 0; i < self->relations.count; i++)
        if (retained_count_pairs(world, self->relations.items[i]))
            return false;
    return true;
}

void retained_drop_rows(retained_component *self)
{
    array_free(&self->entities);
    array_free(&self->values);
    map_free(&self->rows);
}

static void destroy(void *data)
{
    retained_data *self = data;
    for (uint32_t i = 0; i < self->components.count; i++)
        retained_drop_rows(self->components.items[i]);
    for (uint32_t i = 0; i < self->relations.count; i++)
        array_free(&self->relations.items[i]->pairs);
    array_free(&self->components);
    array_free(&self->relations);
    msgpack_zone_destroy(&self->zone);
    free(self);
}

static retained_data *get_or_create(tw_world *world)
{
    retained_data *self = ecs_retained(world);
    if (self)
        return self;
    self = calloc(1, sizeof *self);
    if (!self || !msgpack_zone_init(&self->zone, MSGPACK_ZONE_CHUNK_SIZE)) {
        free(self);
        return NULL;
    }
    ecs_set_retained(world, self, destroy);
    return self;
}

static const char *copy_text(msgpack_zone *zone, const char *text)
{
    char *copy = zone_allocate(zone, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

static const tw_component *copy_layout(msgpack_zone *zone, const tw_component *layout,
                                       const char *name)
{
    tw_component *copy = zone_allocate(zone, sizeof *copy);
    tw_field *fields = zone_allocate(zone, layout->field_count * sizeof *fields);
    if (!copy || !fields)
        return NULL;
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const tw_field *field = &layout->fields[i];
        fields[i] = *field;
        fields[i].name = copy_text(zone, field->name);
        fields[i].of = field->of ? copy_layout(zone, field->of, field->of->name) : NULL;
        fields[i].count_name = field->count_name ? copy_text(zone, field->count_name) : NULL;
        if (!fields[i].name || (field->count_name && !fields[i].count_name) ||
            (field->of && !fields[i].of))
            return NULL;
    }
    *copy = *layout;
    copy->fields = fields;
    copy->name = copy_text(zone, name);
    return copy->name ? copy : NULL;
}

/* Otherwise the old values would come back in a component that the entity gets later. The context
 * is an index, because an observer outlasts its retained data when a world is restored again. */
static void on_owner_removed(const tw_notice *notice)
{
    const retained_data *data = retained_of(notice->world);
    uintptr_t index = (uintptr_t)notice->context;
    retained_component *self =
        index < data->components.count ? data->components.items[index] : NULL;
    if (!self || strcmp(self->layout->name, notice->component->name) != 0)
        return;
    uint32_t row = map_get(&self->rows, notice->entity);
    if (row != MAP_ABSENT)
        self->entities.items[row] = 0;
}

retained_component *retained_add_component(tw_world *world, const tw_component *layout,
                                           const tw_component *owner)
{
    retained_data *data = get_or_create(world);
    retained_component *self = data ? zone_allocate(&data->zone, sizeof *self) : NULL;
    if (!self)
        return NULL;
    self->layout = copy_layout(&data->zone, layout, owner ? owner->name : layout->name);
    if (!self->layout || !array_push(&data->components, self))
        return NULL;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never used as a pointer */
    void *index = (void *)(uintptr_t)(data->components.count - 1);
    if (owner &&
        !tw_observe(world, .component = owner, .on_remove = on_owner_removed, .context = index))
        return NULL;
    return self;
}

bool retained_add_row(retained_component *self, tw_entity entity, const char *value)
{
    uint32_t row = self->entities.count, size = self->layout->size;
    if (map_get(&self->rows, entity) != MAP_ABSENT)
        return true; /* a save that we did not write may list an entity twice */
    /* A byte to spare gives a tag's rows an address too. */
    if (!array_reserve(&self->values, ((size_t)row + 1) * size + 1) ||
        !array_push(&self->entities, entity))
        return false;
    memcpy(retained_row(self, row), value, size);
    self->values.count += size;
    return map_put(&self->rows, entity, row);
}

retained_relation *retained_add_relation(tw_world *world, const char *name)
{
    retained_data *data = get_or_create(world);
    retained_relation *self = data ? zone_allocate(&data->zone, sizeof *self) : NULL;
    if (!self)
        return NULL;
    self->name = copy_text(&data->zone, name);
    return self->name && array_push(&data->relations, self) ? self : NULL;
}
