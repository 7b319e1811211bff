/* Reading entities. A list goes by index, so a cursor stays good however the world changes. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

#include <inttypes.h>

enum {
    DEFAULT_PAGE = 100,
    MAX_PAGE = 1000,
    MAX_TARGETS = 100, /* of each relation */

    /* In values, which take about as long each. */
    MAX_ENTITY_WORK = 20000,
    SLICE_WORK = 2000,
    MAX_PAGE_WORK = 200000,
};

bool entity_check(call *self, const tw_world *world, tw_entity entity)
{
    return ecs_alive(world, entity) ||
           call_refuse(self, HTTP_NOT_FOUND, "there is no entity %" PRIu64, entity);
}

/* Adds what it took to `work`. */
static json_t *entity_summary(call *self, tw_world *world, tw_entity entity, bool with_values,
                              uint32_t *work)
{
    uint32_t numbers[TW_MAX_COMPONENTS];
    uint32_t count = ecs_components_of(world, entity, numbers, TW_MAX_COMPONENTS), shown = 0;
    json_t *components = json_object();
    for (uint32_t i = 0; i < count; i++) {
        const tw_component *description = ecs_component_at(world, numbers[i]);
        uint32_t values = with_values ? values_count(description) : 0;
        bool fits = with_values && shown + values <= MAX_ENTITY_WORK;
        shown += fits ? values : 0;
        json_object_set_new(
            components, description->name,
            fits ? values_to_json(self, description, ecs_get(world, entity, numbers[i]))
                 : json_null());
    }
    *work += 5 + count + shown;
    return json_pack("{so so so sb so}", "id", entity_to_json(entity), "name",
                     text_to_json(tw_entity_name(world, entity), TW_MAX_NAME), "parent",
                     entity_to_json(ecs_parent(world, entity)), "has_children",
                     ecs_first_child(world, entity) != 0, "components", components);
}

static json_t *pairs_of(tw_world *world, tw_entity entity)
{
    json_t *pairs = json_object();
    for (uint32_t number = 1; number < ecs_relation_count(world); number++) {
        const tw_relation *relation = ecs_relation_at(world, number);
        tw_entity targets[MAX_TARGETS];
        uint32_t count = tw_pair_targets(world, entity, relation, targets, MAX_TARGETS);
        json_t *list = count ? json_array() : NULL;
        for (uint32_t i = 0; i < count && i < MAX_TARGETS; i++)
            json_array_append_new(list, entity_to_json(targets[i]));
        if (list)
            json_object_set_new(pairs, relation->name, list);
    }
    return pairs;
}

bool entity_get(call *self, session_host *item)
{
    tw_world *world = session_world(host_session(item));
    if (entity_check(self, world, self->entity)) {
        self->answer = entity_summary(self, world, self->entity, true, &(uint32_t){ 0 });
        json_object_set_new(self->answer, "pairs", pairs_of(world, self->entity));
    }
    return true;
}

/* Lists. */

typedef struct number_list {
    uint32_t count, items[TW_MAX_TERMS];
} number_list;

/* Read afresh for each slice, since a reload may come between two. */
typedef struct filter {
    number_list with, without;
    bool by_parent;
    tw_entity parent, player;
    const char *name;
} filter;

static bool read_components(call *self, const tw_world *world, const char *key, number_list *list)
{
    const char *names = "";
    call_text(self, key, &names);
    for (size_t length; *names; names += length + (names[length] == ',')) {
        char name[TW_MAX_NAME + 2];
        length = strcspn(names, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        const tw_component *component = tw_component_find(world, name);
        if (!component)
            return call_refuse(self, HTTP_BAD_REQUEST, "the game has no component '%s'", name);
        if (list->count == TW_MAX_TERMS)
            return call_refuse(self, HTTP_BAD_REQUEST, "'%s' takes up to %d", key, TW_MAX_TERMS);
        list->items[list->count++] = ecs_number(world, component);
    }
    return true;
}

static bool read_filter(call *self, const tw_world *world, filter *wanted)
{
    *wanted = (filter){ .by_parent = json_object_get(self->arguments, "parent") };
    return read_components(self, world, "with", &wanted->with) &&
           read_components(self, world, "without", &wanted->without) &&
           call_entity(self, "parent", &wanted->parent) &&
           call_entity(self, "player", &wanted->player) && call_text(self, "name", &wanted->name);
}

static bool passes(const filter *wanted, session *game, tw_entity entity)
{
    tw_world *world = session_world(game);
    for (uint32_t i = 0; i < wanted->with.count; i++)
        if (!ecs_get(world, entity, wanted->with.items[i]))
            return false;
    for (uint32_t i = 0; i < wanted->without.count; i++)
        if (ecs_get(world, entity, wanted->without.items[i]))
            return false;
    const char *name = wanted->name ? tw_entity_name(world, entity) : NULL;
    return (!wanted->name || (name && strstr(name, wanted->name))) &&
           (!wanted->by_parent || ecs_parent(world, entity) == wanted->parent) &&
           (!wanted->player || session_is_visible(game, wanted->player, entity));
}

typedef struct page {
    uint32_t index, limit, work;
    bool with_values;
    json_t *entities; /* the answer owns it */
} page;

static page *page_of(call *self)
{
    if (self->state)
        return self->state;
    page *made = call_state(self, sizeof *made);
    if (!made)
        return NULL;
    *made = (page){ .limit = DEFAULT_PAGE, .with_values = true };
    if (!call_count(self, "cursor", 0, TW_MAX_ENTITIES, &made->index) ||
        !call_count(self, "limit", 1, MAX_PAGE, &made->limit) ||
        !call_flag(self, "values", &made->with_values))
        return NULL;
    self->answer = json_pack("{s[] sn}", "entities", "next");
    made->entities = json_object_get(self->answer, "entities");
    return made;
}

bool entities_list(call *self, session_host *item)
{
    tw_world *world = session_world(host_session(item));
    filter wanted;
    page *at = page_of(self);
    if (!at || !read_filter(self, world, &wanted))
        return true;

    uint32_t index_end = at->index + CALL_SLICE, work_end = at->work + SLICE_WORK;
    for (; at->index < ecs_index_bound(world); at->index++) {
        if (at->index == index_end || at->work >= work_end)
            return false;
        tw_entity entity = ecs_entity_at(world, at->index);
        if (!entity || !passes(&wanted, host_session(item), entity))
            continue;
        if (json_array_size(at->entities) == at->limit || at->work >= MAX_PAGE_WORK) {
            json_object_set_new(self->answer, "next", json_integer(at->index));
            break;
        }
        json_array_append_new(at->entities,
                              entity_summary(self, world, entity, at->with_values, &at->work));
    }
    return true;
}
