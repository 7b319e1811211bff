/* The routes that read and change a world. */
#include "server/admin/api_call.h"
#include "tests/daemon/fixture.h"
#include "tests/support/api.h"

#include <inttypes.h>

#define ENTITY DEFAULT "/entities/%" PRIu64

static tw_entity answer_entity(const char *path)
{
    return strtoull(answer_text(path), NULL, 10);
}

static tw_entity spawn(const char *body)
{
    api(201, "POST " DEFAULT "/entities %s", body);
    return answer_entity("id");
}

Test(world, every_kind_of_field_comes_back_as_it_was_written)
{
#define RELIC                                                                    \
    "{'cursed':true,'age':'-9223372036854775807','mask':'18446744073709551615'," \
    "'weight':0.30000000000000004,'motto':'h\\u00e9','maker':'4294967297',"      \
    "'turn':{'x':0.0,'y':0.6,'z':0.0,'w':0.8},'runes':[1,2,255],"                \
    "'trail':[{'x':0.1,'y':'-Infinity'},{'x':16777216.0,'y':1.0000001}]}"
    START_LEDGER("--seed", "1");
    tw_entity relic = spawn("{'name':'urn','components':{'Relic':" RELIC "}}");
    api(200, "GET " ENTITY, relic);
    expect_answer("components.Relic", RELIC);

    api(200, "PATCH " ENTITY " {'components':{'Relic':{'runes':{'1':9},'maker':null}}}", relic);
    expect_answer("components.Relic.runes", "[1,9,255]");
    expect_answer("components.Relic.maker", "null");
    expect_answer("name", "'urn'");
    api(200, "PATCH " ENTITY " {'name':null,'components':{'Relic':null,'Place':{'y':2}}}", relic);
    expect_answer("components", "{'Place':{'x':0.0,'y':2.0}}");
    tickwired_stop();
}

Test(world, an_edit_with_any_error_changes_nothing)
{
    static const char *const bad_edits[][2] = {
        { "'Relic':{'runes':[1,2,256]}", "Relic.runes must be a whole number from 0 to 255" },
        { "'Relic':{'age':0.5}", "from -9223372036854775808 to 9223372036854775807" },
        { "'Relic':{'maker':'bob'}", "Relic.maker must be an entity's id" },
        { "'Relic':{'trail':{'0':{'x':1e39}}}", "a number from -3.40282e+38" },
        { "'Relic':{'runes':[1,2]}", "an array of 3" },
        { "'Relic':{'runes':{'-1':2}}", "no element '-1'" },
        { "'Relic':{'motto':'12345678'}", "up to 7 bytes" },
        { "'Relic':{'mask':'-1'}", "Relic.mask" },
        { "'Relic':{'cursed':1}", "Relic.cursed" },
        { "'Relic':{'weight':null}", "Relic.weight" },
        { "'Relic':{'turn':{'x':0,'y':0,'z':0,'w':0}}", "Relic.turn" },
        { "'Relic':{'colour':1}", "no field 'colour'" },
        { "'Purse':{'luck':101}", "from -100 to 100" },
        { "'Purse':{'luck':40000}", "Purse.luck must be from -100 to 100" },
        { "'Purse':{'luck':0.5}", "a whole number from -100 to 100" },
        { "'tw_player':{}", "only the session" },
    };
    START_LEDGER("--seed", "1");
    tw_entity bare = spawn("{}");
    for (size_t i = 0; i < COUNT_OF(bad_edits); i++) {
        api(400, "PATCH " ENTITY " {'name':'a','components':{'Place':{},%s}}", bare,
            bad_edits[i][0]);
        assert_contains(answer_text("error"), bad_edits[i][1]);
    }
    api(409, "PATCH " ENTITY " {'name':'a','parent':'%" PRIu64 "'}", bare, bare);
    api(200, "GET " ENTITY, bare);
    expect_answer("components", "{}");
    expect_answer("name", "null");
    tickwired_stop();
}

Test(world, a_dead_id_is_stored_and_reported_unless_the_edit_is_strict)
{
    START_LEDGER("--seed", "1");
    tw_entity relic = spawn("{'components':{'Relic':{'maker':'77'}}}");
    expect_answer("components.Relic.maker", "'77'");
    expect_answer("dead_ids", "['77']");

    api(200, "PATCH " ENTITY " {'strict':true,'components':{'Relic':{'age':1}}}", relic);
    api(409, "PATCH " ENTITY " {'strict':true,'components':{'Relic':{'maker':'78'}}}", relic);
    expect_answer("error", "'there is no entity 78'");
    api(200, "PATCH " ENTITY " {'strict':true,'components':{'Relic':{'maker':'%" PRIu64 "'}}}",
        relic, relic);
    expect_answer("dead_ids", "[]");
    tickwired_stop();
}

Test(world, a_strict_edit_adds_no_component)
{
    START_LEDGER("--seed", "1");
    tw_entity bare = spawn("{}");
    api(409, "PATCH " ENTITY " {'strict':true,'components':{'Place':{'x':1}}}", bare);
    expect_answer("error", "'the entity has no Place'");
    api(200, "GET " ENTITY, bare);
    expect_answer("components", "{}");
    tickwired_stop();
}

Test(world, a_search_finds_labels_kinds_and_ids_in_any_case)
{
    static const char *const searches[][2] = {
        { "%C3%A9MILE", "\303\211mile" },
        { "relic", "\303\211mile" },
        { "ANN", "ann" },
        { "player", "ann" },
        { "udit", "Audited" },
        { "e&with=Relic", "\303\211mile" },
    };
    START_LEDGER("--seed", "1");
    ledger_join(NULL, "ann");
    tw_entity relic = spawn("{'name':'\\u00c9mile','components':{'Relic':{},'Place':{}}}");
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        api(200, "GET " DEFAULT "/entities?search=%s", searches[i][0]);
        cr_assert_eq(json_array_size(answer_at("entities")), 1, "%s", searches[i][0]);
        cr_assert_str_eq(answer_text("entities.0.label"), searches[i][1]);
    }
    api(200, "GET " DEFAULT "/entities?search=%" PRIu64, relic);
    expect_answer("entities.0.kind", "'Relic'");
    api(200, "GET " DEFAULT "/entities?search=%0127d", 9);
    expect_answer("entities", "[]");
    api(400, "GET " DEFAULT "/entities?search=%0128d", 9);
    tickwired_stop();
}

Test(world, an_edit_reaches_the_clients_mirror)
{
    START_LEDGER("--seed", "1");
    tw_client *ann = ledger_join(NULL, "ann");
    api(200, "PATCH " ENTITY " {'components':{'Purse':{'luck':-7}}}", entity_of(ann));
    AWAIT(purse_of(ann).luck == -7, players_poll());
    tickwired_stop();
}

Test(world, a_hierarchy_is_listed_by_parent_and_despawned_whole)
{
    START_LEDGER("--seed", "1");
    tw_entity house = spawn("{'name':'house'}"), door = spawn("{'name':'front door'}");
    api(200, "PATCH " ENTITY " {'parent':'%" PRIu64 "'}", door, house);
    api(200, "GET " DEFAULT "/entities?parent=%" PRIu64, house);
    cr_assert(json_array_size(answer_at("entities")) == 1 &&
              answer_entity("entities.0.id") == door);
    api(200, "GET " DEFAULT "/entities?parent=0&name=o");
    cr_assert(json_array_size(answer_at("entities")) == 1 &&
              json_is_true(answer_at("entities.0.has_children")));

    api(200, "DELETE " ENTITY, house);
    api(404, "GET " ENTITY, door);
    tickwired_stop();
}

Test(world, pages_hold_each_entity_once)
{
    START_LEDGER("--set", "entries=2500");
    tw_entity last = 0;
    size_t count = 0;
    for (double cursor = 0; !count || !json_is_null(answer_at("next"));
         cursor = answer_number("next")) {
        api(200, "GET " DEFAULT "/entities?with=Entry,Place&without=Purse&limit=1000&cursor=%.0f",
            cursor);
        cr_assert_gt(answer_entity("entities.0.id"), last);
        cr_assert_eq(answer_number("entities.0.components.Place.x"), (double)count);
        last = answer_entity("entities.0.id");
        count += json_array_size(answer_at("entities"));
    }
    cr_assert_eq(count, 2500);
    tickwired_stop();
}

Test(world, the_map_lists_entities_up_to_the_limit_and_then_gives_their_density)
{
    enum { ENTRIES = API_SLICE_INDICES + 1000 };
    START_LEDGER("--set", "entries=66536");
    tw_client *ann = ledger_join(NULL, "ann");
    api(200, "GET " DEFAULT "/map?cells=4");
    cr_assert(answer_number("count") == ENTRIES + 1 &&
              answer_number("bounds.max_x") == ENTRIES - 1);
    cr_assert(json_array_size(answer_at("entities.id")) == 1 &&
              answer_entity("entities.id.0") == entity_of(ann));

    api(200, "GET " DEFAULT "/map?min_x=0.5&max_x=20.5&min_y=-3&max_y=1&cells=2&limit=19");
    expect_answer("density", "[0,0,10,10]");

    api(200, "GET " DEFAULT "/map?min_x=0.5&max_x=4.5&min_y=-1&max_y=1&player=%" PRIu64,
        entity_of(ann));
    expect_answer("entities.x", "[1.0,2.0,3.0,4.0]");
    expect_answer("entities.seen", "[true,true,false,false]");
    expect_answer("view", "{'x':0.0,'y':0.0,'radius':2.5,'seen':4}");
    cr_assert_eq(answer_number("total"), ENTRIES + 1);
    expect_answer("kinds", "[['Entry','Place']]");
    expect_answer("kind_names", "['Entry']");

    api(200, "GET " DEFAULT "/entities?with=Purse&values=false");
    cr_assert(answer_entity("entities.0.id") == entity_of(ann) &&
              json_is_null(answer_at("entities.0.components.Purse")));
    tickwired_stop();
}

/* The element of the last answer's array that has this name. */
static json_t *named(const char *path, const char *name)
{
    size_t at;
    json_t *each;
    json_array_foreach (answer_at(path), at, each) {
        if (strcmp(json_string_value(json_object_get(each, "name")), name) == 0)
            return each;
    }
    return NULL;
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

Test(world, the_schema_the_tables_and_the_profile_describe_the_game)
{
    START_LEDGER("--seed", "1");
    expect_ticks(ledger_join(NULL, "ann"), 3);
    api(200, "GET " DEFAULT "/schema");
    cr_assert_eq(number_of(named("components", "Entry"), "entities"), 10);
    expect_answer(
        "events",
        "[{'name':'Order','fields':[{'name':'what','type':'string','length':1,'max_bytes':15}]}]");

    api(200, "GET " DEFAULT "/tables?limit=1");
    api(200, "GET " DEFAULT "/tables?limit=1&cursor=%.0f", answer_number("next"));
    expect_answer("tables.0.components", "['Entry','Place']");
    expect_answer("tables.0.entities", "10");

    api(200, "GET " DEFAULT "/profile");
    cr_assert_eq(number_of(named("systems", "count"), "runs"), answer_number("tick"));
    cr_assert_gt(number_of(named("systems", "count"), "total_ns"), 0);
    cr_assert_gt(number_of(named("components", "Purse"), "bytes"), 0);
    tickwired_stop();
}
