/* The routes that list and discard a world's retained data. A cursor counts items. */
#include "server/saves/retained.h"
#include "common/cli/log.h"
#include "protocol/schema/list.h"
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/saves/retained_items.h"

enum { MAX_PAGE = 1000, MAX_TARGETS = 100, MAX_VALUES = 20000 };

typedef struct item_page {
    api_call *call;
    const tw_world *world;
    tw_entity entity; /* zero for all, and then no value is shown */
    uint32_t cursor, limit;
    uint32_t visited, values;
    json_t *items;
} item_page;

static json_t *targets_to_json(const item_page *page, const retained_relation *relation)
{
    json_t *targets = json_array();
    for (uint32_t i = 0; i < relation->pairs.count && json_array_size(targets) < MAX_TARGETS; i++) {
        retained_pair pair = relation->pairs.items[i];
        if (pair.source == page->entity && retained_pair_is_alive(page->world, pair))
            json_array_append_new(targets, entity_to_json(pair.target));
    }
    return targets;
}

/* A field is shown as a struct that has only that field. */
static json_t *value_to_json(item_page *page, const retained_item *item)
{
    if (!page->entity || item->kind == RETAINED_BYTES)
        return json_null();
    if (item->kind == RETAINED_RELATION)
        return targets_to_json(page, item->relation);

    tw_component shown = *item->layout;
    if (item->field) {
        shown.fields = item->field;
        shown.field_count = 1;
    }
    uint32_t count = values_count(&shown);
    if (page->values + count > MAX_VALUES)
        return json_null();
    page->values += count;

    /* What is retained of a list's elements may lie past its count. */
    char *copy = malloc((size_t)shown.size + 1);
    if (!copy)
        return json_null();
    list_cover_all(&shown, memcpy(copy, item->value, shown.size));
    json_t *value = values_to_json(page->call, &shown, copy);
    free(copy);
    return value;
}

static void add_item(void *context, const retained_item *item)
{
    static const char *const kinds[] = { [RETAINED_COMPONENT] = "component",
                                         [RETAINED_FIELD] = "field",
                                         [RETAINED_BYTES] = "bytes",
                                         [RETAINED_RELATION] = "relation" };
    item_page *page = context;
    uint32_t number = page->visited++;
    if (number >= page->cursor && number - page->cursor < page->limit)
        json_array_append_new(page->items,
                              json_pack("{ss ss si sb so}", "name", item->name, "kind",
                                        kinds[item->kind], "count", item->count, "superseded",
                                        item->superseded, "value", value_to_json(page, item)));
}

bool retained_get(api_call *self, session *game)
{
    item_page page = { self, session_world(game), .limit = MAX_PAGE };
    if (!argument_count(self, "cursor", 0, INT32_MAX, &page.cursor) ||
        !argument_count(self, "limit", 1, MAX_PAGE, &page.limit) ||
        !argument_entity(self, "entity", &page.entity) ||
        (page.entity && !entity_check(self, page.world, page.entity)))
        return true;
    page.items = json_array();
    retained_list(page.world, page.entity, add_item, &page);
    uint32_t next = page.cursor + page.limit;
    self->answer = json_pack("{so so}", "retained", page.items, "next",
                             next < page.visited ? json_integer(next) : json_null());
    return true;
}

bool retained_delete(api_call *self, session *game)
{
    const char *name = NULL;
    if (!argument_text(self, "name", &name))
        return true;
    if (!name)
        api_set_refusal(self, HTTP_BAD_REQUEST, "'name' must say what to discard, or be * for all");
    else if (!retained_discard(session_world(game), strcmp(name, "*") == 0 ? NULL : name))
        api_set_refusal(self, HTTP_NOT_FOUND, "nothing named '%.130s' is retained", name);
    else
        log_about(self->session, LOG_INFO, "session %s: an operator has discarded the retained %s",
                  self->session, strcmp(name, "*") == 0 ? "data" : name);
    return true;
}
