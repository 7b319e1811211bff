#include "tools/bench/ecs/scripted.h"

#include "common/cli/clock.h"
#include "server/ecs/host.h"
#include "server/loader/loader.h"
#include "server/loader/lua/script.h"
#include "tools/bench/heap.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PASSES = 20 };

static const char declarations[] = "local tw = require 'tickwire'\n"
                                   "local game = tw.game { name = 'bench', tick_rate = %g }\n"
                                   "tw.component('Location', { x = 'float', y = 'float' })\n"
                                   "tw.component('Heading', { x = 'float', y = 'float' })\n%s";

static const char *const systems[] = {
    [SCRIPTED_COLUMNS] = "tw.column_system('move', { 'Location', 'Heading', write = 'Location' },\n"
                         "    function(count, locations, headings, dt)\n"
                         "        for i = 0, count - 1 do\n"
                         "            locations[i].x = locations[i].x + headings[i].x * dt\n"
                         "            locations[i].y = locations[i].y + headings[i].y * dt\n"
                         "        end\n"
                         "    end)\n",
    [SCRIPTED_ROWS] =
        "tw.system('move', { 'Location', 'Heading' }, function(_, location, heading, dt)\n"
        "    location.x = location.x + heading.x * dt\n"
        "    location.y = location.y + heading.y * dt\n"
        "end)\n",
    [SCRIPTED_RULES] = "game.rules = 'rules.json'",
};

#define CHANGE(axis)                              \
    "[\"change\", \"Location." axis "\", \"it\"," \
    " [\"math\", [\"get\", \"Heading." axis "\", \"it\"], \"*\", [\"dt\"]]]"

static const char rules[] =
    "{ \"rules\": [[\"each tick for\", \"move\", \"it\", \"Location\", \"Heading\", \"\","
    " [" CHANGE("x") ", " CHANGE("y") "]]] }";

static script *open_script(scripted_level level, game_files *files, error *problem)
{
    char source[1024];
    snprintf(source, sizeof source, declarations, 1.0 / STEP_SECONDS, systems[level]);
    heap_require(game_files_add(files, "./game.lua", source, strlen(source)) &&
                 game_files_add(files, "./rules.json", rules, strlen(rules)));
    const tw_game *description;
    return script_open("./game.lua", files, &description, problem);
}

static void time_pass(void (*pass)(void *), void *context, double *best_ns)
{
    uint64_t start = clock_now_ns();
    pass(context);
    *best_ns = fmin(*best_ns, (double)(clock_now_ns() - start));
}

static void pass_in_c(void *context)
{
    tickwire_contender.operations[ITERATE](context);
}

static void pass_in_lua(void *context)
{
    ecs_step(context);
}

/* Each round returns the sum of the locations afterwards. */
static double round_in_c(const workload *load, double *best_ns)
{
    contender_state *self = tickwire_contender.open();
    heap_require(self);
    *self = (contender_state){ .load = *load };
    tickwire_contender.operations[SPAWN_BULK](self);
    for (int i = 0; i < PASSES; i++)
        time_pass(pass_in_c, self, best_ns);
    double sum = tickwire_contender.sum_locations(self);
    tickwire_contender.close(self);
    return sum;
}

static void add_up(tw_chunk *chunk)
{
    const Location *locations = tw_chunk_read(chunk, tw_component_find(chunk->world, "Location"));
    *(double *)chunk->context += sum_all(locations, chunk->count);
}

static double round_in_lua(tw_world *world, const workload *load, double *best_ns)
{
    const tw_component *location = tw_component_find(world, "Location");
    const tw_component *heading = tw_component_find(world, "Heading");
    tw_spawn_many(world, TW_PARTS({ location, load->locations }, { heading, load->headings }),
                  load->count, NULL);
    for (int i = 0; i < PASSES; i++)
        time_pass(pass_in_lua, world, best_ns);
    double sum = 0;
    tw_each(world, .run = add_up, .terms = TW_TERMS({ location, TW_TERM_READ }), .context = &sum);
    return sum;
}

bool scripted_measure(const workload *load, scripted_level level, uint32_t rounds, double *ratio,
                      error *problem)
{
    *ratio = 0;
    if (!WITH_LUAJIT)
        return true;
    loaded_game game = { 0 };
    game.script = open_script(level, &game.files, problem);
    double c_ns = INFINITY, lua_ns = INFINITY;
    bool passed = game.script;
    for (uint32_t round = 0; passed && round < rounds; round++) {
        session *running = loader_create_session(
            &game, &(session_config){ .stopwatch_ns = clock_now_ns }, problem);
        passed = running &&
                 (round_in_c(load, &c_ns) == round_in_lua(session_world(running), load, &lua_ns) ||
                  error_fail(problem, "the systems in C and Lua give different results"));
        loader_destroy_session(running);
    }
    loader_close(&game);
    *ratio = lua_ns / c_ns;
    return passed;
}
