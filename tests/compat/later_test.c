/* Programs from a later version, whose structs have grown. They run unless they use what is new. */
#include "server/session/session.h"

#include <criterion/criterion.h>

/* A `type` as a later header would have it, with its new option set or not. */
#define LATER(type, name, ...) \
    struct {                   \
        type known;            \
        uint64_t option;       \
    } name = { { __VA_ARGS__ }, used }

static void expect(bool used, bool worked, const char *words)
{
    cr_assert_neq(used, worked, "%s", words);
    cr_assert(!used || strstr(words, "too old to know"), "%s", words);
}

typedef struct Spot {
    float x;
} Spot;

Test(later, a_description_is_refused_only_if_it_sets_a_new_option)
{
    for (uint32_t used = 0; used <= 1; used++) {
        LATER(tw_field, field, TW_FIELD(Spot, x));
        tw_component spot = {
            "Spot", &field.known, 1, sizeof field, sizeof spot, 4, 4, .was = NULL
        };
        LATER(tw_component, tag, TW_TAG(Tag));
        tag.known.description_size = sizeof tag;
        LATER(tw_relation, link, .name = "Link", .description_size = sizeof link);
        const tw_world_options cases[] = { { .components = TW_COMPONENTS(&spot) },
                                           { .components = TW_COMPONENTS(&tag.known) },
                                           { .relations = TW_RELATIONS(&link.known) } };
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            char reason[256] = "";
            tw_world *world = tw_world_create(&cases[i], reason, sizeof reason);
            expect(used, world, reason);
            tw_world_destroy(world);
        }
    }
}

static void idle(tw_chunk *chunk)
{
    (void)chunk;
}

Test(later, so_is_a_game_a_system_or_a_query)
{
    for (uint32_t used = 0; used <= 1; used++) {
        error problem = { 0 };
        LATER(tw_game, game, sizeof game, .name = "later");
        session *made = session_create(&(session_config){ .game = &game.known }, &problem);
        expect(used, made, problem.text);
        session_destroy(made);

        tw_world *world = tw_world_create(&(tw_world_options){ 0 }, NULL, 0);
        LATER(tw_system, system, "idle", .run = idle);
        bool added = tw_system_add_sized(world, &system.known, sizeof system);
        expect(used, added, added ? "" : tw_world_error(world));
        LATER(tw_query, query, TW_TERMS(TW_PAIR(&tw_child_of)), .run = idle);
        bool ran = tw_query_run_sized(world, &query.known, sizeof query);
        expect(used, ran, ran ? "" : tw_world_error(world));
        tw_world_destroy(world);
    }
}
