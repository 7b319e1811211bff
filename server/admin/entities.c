/* The routes that read entities. A cursor is an entity index, so it stays valid when the world
 * changes. */
#include "server/admin/labels.h"
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

#include <inttypes.h>

enum {
    DEFAULT_PAGE = 100,
    MAX_PAGE = 1000,
    MAX_TARGETS = 100, /* of each relation */

    /* Work is counted in field values, which each take about the same time to convert. */
    MAX_ENTITY_WORK = 20000,
    SLICE_WORK = 2000,
    MAX_PAGE_WORK = 200000,

    SEARCH_SLICE_INDICES = API_SLICE_INDICES / 16, /* comparing text is that much slower */
};

bool entity_check(api_call *self, const tw_world *world, tw_entity entity)
{
    return ecs_alive(world, entity) ||
           api_refuse(self, HTTP_NOT_FOUND, "there is no entity %" PRIu64, entity);
}

/* Adds its cost to `work`. */
static json_t *describe_entity(api_call *self, session *game, tw_entity entity, bool with_values,
                               uint32_t *work)
{
    tw_world *world = session_world(game);
    uint32_t numbers[TW_MAX_COMPONENTS];
    uint32_t count = ecs_components_of(world, entity, numbers, TW_MAX_COMPONENTS), included = 0;
    json_t *components = json_object();
    for (uint32_t i = 0; i < count; i++) {
        const tw_component *description = ecs_component_at(world, numbers[i]);
        uint32_t values = with_values ? values_count(description) : 0;
        bool fits = with_values && included + values <= MAX_ENTITY_WORK;
        included += fits ? values : 0;
        json_object_set_new(
            components, description->name,
            fits ? values_to_json(self, description, ecs_get(world, entity, numbers[i]))
                 : json_null());
    }
    *work += 5 + count + included;
    const char *kind = label_kind(game, entity);
    label own = label_own(world, entity);
    return json_pack("{so so so ss so sb so}", "id", entity_to_json(entity), "name",
                     text_to_json(tw_entity_name(world, entity), TW_MAX_NAME), "label",
                     text_to_json(*own.text ? own.text : kind, LABEL_MAX_BYTES), "kind", kind,
                     "parent", entity_to_json(ecs_parent(world, entity)), "has_children",
                     ecs_first_child(world, entity) != 0, "components", components);
}

static json_t *pairs_to_json(tw_world *world, tw_entity entity)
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

/* Of the components whose values the answer has. */
static json_t *dead_ids_to_json(tw_world *world, tw_entity entity, json_t *components)
{
    json_t *dead = json_object(), *ids = json_array(), *value;
    const char *key;
    json_object_foreach (components, key, value) {
        const tw_component *component = tw_component_find(world, key);
        if (!json_is_null(value))
            values_find_dead(world, component, ecs_get(world, entity, ecs_number(world, component)),
                             dead);
    }
    json_object_foreach (dead, key, value)
        json_array_append_new(ids, json_string(key));
    json_decref(dead);
    return ids;
}

bool entity_get(api_call *self, session *game)
{
    tw_world *world = session_world(game);
    if (entity_check(self, world, self->entity)) {
        self->answer = describe_entity(self, game, self->entity, true, &(uint32_t){ 0 });
        json_object_set_new(self->answer, "pairs", pairs_to_json(world, self->entity));
        json_t *components = json_object_get(self->answer, "components");
        json_object_set_new(self->answer, "dead_ids",
                            dead_ids_to_json(world, self->entity, components));
    }
    return true;
}

/* Lists. */

typedef struct number_list {
    uint32_t count, items[TW_MAX_TERMS];
} number_list;

/* Parsed again for each slice, because a reload between slices may renumber the components. */
typedef struct entity_filter {
    number_list with, without;
    bool by_parent;
    tw_entity parent, player;
    const char *name;
    folded_text search;
} entity_filter;

static bool read_components(api_call *self, const tw_world *world, const char *key,
                            number_list *list)
{
    const char *names = "";
    argument_text(self, key, &names);
    for (size_t length; *names; names += length + (names[length] == ',')) {
        char name[TW_MAX_NAME + 2];
        length = strcspn(names, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        const tw_component *component = tw_component_find(world, name);
        if (!component)
            return api_refuse(self, HTTP_BAD_REQUEST, "the game has no component '%s'", name);
        if (list->count == TW_MAX_TERMS)
            return api_refuse(self, HTTP_BAD_REQUEST, "'%s' takes up to %d", key, TW_MAX_TERMS);
        list->items[list->count++] = ecs_number(world, component);
    }
    return true;
}

static bool read_search(api_call *self, folded_text *search)
{
    const char *text = "";
    argument_text(self, "search", &text);
    label_fold(text, search);
    return strlen(text) <= LABEL_MAX_BYTES ||
           api_refuse(self, HTTP_BAD_REQUEST, "'search' is at most %d bytes", LABEL_MAX_BYTES);
}

static bool read_filter(api_call *self, const tw_world *world, entity_filter *filter)
{
    *filter = (entity_filter){ .by_parent = json_object_get(self->arguments, "parent") };
    return read_components(self, world, "with", &filter->with) &&
           read_components(self, world, "without", &filter->without) &&
           argument_entity(self, "parent", &filter->parent) &&
           argument_entity(self, "player", &filter->player) &&
           argument_text(self, "name", &filter->name) && read_search(self, &filter->search);
}

static bool matches(const entity_filter *filter, session *game, tw_entity entity)
{
    tw_world *world = session_world(game);
    for (uint32_t i = 0; i < filter->with.count; i++)
        if (!ecs_get(world, entity, filter->with.items[i]))
            return false;
    for (uint32_t i = 0; i < filter->without.count; i++)
        if (ecs_get(world, entity, filter->without.items[i]))
            return false;
    const char *name = filter->name ? tw_entity_name(world, entity) : NULL;
    return (!filter->name || (name && strstr(name, filter->name))) &&
           (!filter->by_parent || ecs_parent(world, entity) == filter->parent) &&
           (!filter->player || session_is_visible(game, filter->player, entity)) &&
           (!*filter->search.text || label_matches(game, entity, &filter->search));
}

typedef struct entity_page {
    uint32_t index, limit, work;
    bool with_values;
    json_t *entities; /* owned by the call's answer */
} entity_page;

static entity_page *get_page(api_call *self)
{
    if (self->state)
        return self->state;
    entity_page *page = api_state(self, sizeof *page);
    if (!page)
        return NULL;
    *page = (entity_page){ .limit = DEFAULT_PAGE, .with_values = true };
    if (!argument_count(self, "cursor", 0, TW_MAX_ENTITIES, &page->index) ||
        !argument_count(self, "limit", 1, MAX_PAGE, &page->limit) ||
        !argument_flag(self, "values", &page->with_values))
        return NULL;
    self->answer = json_pack("{s[] sn}", "entities", "next");
    page->entities = json_object_get(self->answer, "entities");
    return page;
}

bool entities_list(api_call *self, session *game)
{
    tw_world *world = session_world(game);
    entity_filter filter;
    entity_page *page = get_page(self);
    if (!page || !read_filter(self, world, &filter))
        return true;

    uint32_t slice = *filter.search.text ? SEARCH_SLICE_INDICES : API_SLICE_INDICES;
    uint32_t index_end = page->index + slice, work_end = page->work + SLICE_WORK;
    for (; page->index < ecs_index_bound(world); page->index++) {
        if (page->index == index_end || page->work >= work_end)
            return false;
        tw_entity entity = ecs_entity_at(world, page->index);
        if (!entity || !matches(&filter, game, entity))
            continue;
        if (json_array_size(page->entities) == page->limit || page->work >= MAX_PAGE_WORK) {
            json_object_set_new(self->answer, "next", json_integer(page->index));
            break;
        }
        json_array_append_new(page->entities,
                              describe_entity(self, game, entity, page->with_values, &page->work));
    }
    return true;
}
