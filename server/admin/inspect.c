/* The admin routes that report a session's schema, tables and profile. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/ecs/host.h"

#include <sodium.h>

enum { MAX_TABLES = 1000 };

static json_t *describe_component(tw_world *world, const tw_component *component)
{
    static const char *const audiences[] = { "none", [TW_SYNC_ALL] = "all", "owner", "none" };
    return json_pack("{ss si si ss ss sb so}", "name", component->name, "entities",
                     tw_component_count(world, component), "size", component->size, "sync",
                     audiences[component->sync], "storage",
                     component->storage == TW_SPARSE ? "sparse" : "table", "transient",
                     component->transient, "fields", values_describe(component));
}

bool schema_get(api_call *self, session *game)
{
    tw_world *world = session_world(game);
    const tw_game *description = session_game(game);
    json_t *components = json_array(), *relations = json_array(), *events = json_array();
    for (uint32_t i = 0; i < ecs_component_count(world); i++)
        json_array_append_new(components, describe_component(world, ecs_component_at(world, i)));
    for (uint32_t i = 1; i < ecs_relation_count(world); i++)
        json_array_append_new(relations, json_string(ecs_relation_at(world, i)->name));
    for (const tw_component *const *kind = description->client_events; kind && *kind; kind++)
        json_array_append_new(
            events, json_pack("{ss so}", "name", (*kind)->name, "fields", values_describe(*kind)));

    self->has_doubles = true;
    self->answer =
        json_pack("{so ss? ss? so so so}", "game", text_to_json(description->name, SIZE_MAX),
                  "position", description->position ? description->position->name : NULL, "input",
                  description->input ? description->input->name : NULL, "components", components,
                  "relations", relations, "events", events);
    return true;
}

bool wire_schema_get(api_call *self, session *game)
{
    size_t size;
    const uint8_t *schema = session_schema(game, &size);
    size_t capacity = sodium_base64_encoded_len(size, sodium_base64_VARIANT_ORIGINAL);
    char *text = malloc(capacity);
    if (text)
        sodium_bin2base64(text, capacity, schema, size, sodium_base64_VARIANT_ORIGINAL);
    self->answer = json_pack("{ss}", "base64", text);
    free(text);
    return true;
}

static json_t *describe_table(const tw_world *world, const ecs_table_report *table)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < table->column_count; i++)
        json_array_append_new(names,
                              json_string(ecs_component_at(world, table->columns[i].number)->name));
    return json_pack("{so si si sI}", "components", names, "pairs", table->pair_count, "entities",
                     table->entities, "bytes", (json_int_t)table->bytes);
}

bool tables_list(api_call *self, session *game)
{
    const tw_world *world = session_world(game);
    uint32_t cursor = 0, limit = MAX_TABLES;
    if (!argument_count(self, "cursor", 0, INT32_MAX, &cursor) ||
        !argument_count(self, "limit", 1, MAX_TABLES, &limit))
        return true;
    json_t *tables = json_array();
    ecs_table_report table;
    for (uint32_t i = 0; i < limit && ecs_report_table(world, &cursor, &table); i++)
        json_array_append_new(tables, describe_table(world, &table));
    bool has_more = ecs_report_table(world, &(uint32_t){ cursor }, &table);
    self->answer = json_pack("{so so}", "tables", tables, "next",
                             has_more ? json_integer(cursor) : json_null());
    return true;
}

bool profile_get(api_call *self, session *game)
{
    const tw_world *world = session_world(game);
    json_t *systems = json_array(), *components = json_array();
    ecs_system_report system;
    for (uint32_t cursor = 0; ecs_report_system(world, &cursor, &system);)
        json_array_append_new(systems, json_pack("{ss sI sI sI sI}", "name", system.name, "runs",
                                                 (json_int_t)system.runs, "last_ns",
                                                 (json_int_t)system.last_ns, "total_ns",
                                                 (json_int_t)system.total_ns, "worst_tick_ns",
                                                 (json_int_t)system.worst_step_ns));
    for (uint32_t i = 0; i < ecs_component_count(world); i++) {
        const tw_component *component = ecs_component_at(world, i);
        if (component->sync == TW_SYNC_ALL || component->sync == TW_SYNC_OWNER)
            json_array_append_new(components,
                                  json_pack("{ss sI}", "name", component->name, "bytes",
                                            (json_int_t)session_bytes_of(game, component->name)));
    }
    session_stats stats = session_statistics(game);
    self->answer =
        json_pack("{sI si sI sI sI so so}", "tick", (json_int_t)stats.tick, "tick_rate",
                  stats.tick_rate, "game_ns", (json_int_t)stats.game_ns, "replication_ns",
                  (json_int_t)stats.replication_ns, "worst_tick", (json_int_t)ecs_worst_step(world),
                  "systems", systems, "components", components);
    return true;
}
