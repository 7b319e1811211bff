#include "tests/ecs/suite.h"

#include <string.h>

tw_world *world;

void suite_open(void)
{
    world = fixture_world((tw_world_options){ .seed = 1, .dt = 0.5 });
    cr_assert(world);
}

void suite_close(void)
{
    const char *problem = tw_world_error(world);
    cr_expect_null(problem, "unexpected error: %s", problem);
    tw_world_destroy(world);
    world = NULL;
}

void expect_error(const char *words)
{
    const char *problem = tw_world_error(world);
    cr_assert(problem, "no error, where \"%s\" was expected", words);
    cr_assert(strstr(problem, words), "\"%s\" lacks \"%s\"", problem, words);
}

void count_chunk(tw_chunk *chunk)
{
    *(uint32_t *)chunk->context += chunk->count;
}

uint32_t count_matches(const tw_term *terms, tw_entity target)
{
    uint32_t count = 0;
    tw_each(world, .terms = terms, .run = count_chunk, .context = &count, .target = target);
    return count;
}
