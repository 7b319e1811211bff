#include "tools/bench/spatial/board.h"

#include "common/base/random.h"
#include "tools/bench/ecs/components.h"

#include <tickwire/spatial.h>

#include <stdlib.h>

enum { MOST_IN_A_CELL = 256 };

static const tw_relation InCell = { TW_RELATION(InCell), .exclusive = 1, .fragmenting = 1 };
static const tw_relation OnCell = { TW_RELATION(OnCell), .exclusive = 1 };

struct board {
    board_rules rules;
    tw_world *world;
    const tw_relation *relation; /* NULL with the grid */
    uint64_t random, found;
    tw_entity pieces[BOARD_PIECES];
    tw_entity cells[BOARD_MAX_SIDE * BOARD_MAX_SIDE];
};

typedef struct square {
    uint32_t x, y;
} square;

static square any_square(board *self)
{
    uint32_t x = random_below(&self->random, self->rules.side);
    return (square){ x, random_below(&self->random, self->rules.side) };
}

static tw_entity cell_at(const board *self, square at)
{
    return self->cells[at.y * self->rules.side + at.x];
}

static void jump(board *self, tw_entity piece)
{
    square to = any_square(self);
    tw_set(self->world, piece, Location, (float)to.x, (float)to.y);
    if (self->relation)
        tw_pair_add(self->world, piece, self->relation, cell_at(self, to));
}

board *board_create(board_rules rules)
{
    board *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    const tw_component *const components[] = { &Location_component, NULL };
    const tw_relation *const relations[] = { &InCell, &OnCell, NULL };
    self->rules = rules;
    self->world =
        tw_world_create(&(tw_world_options){ components, .relations = relations }, NULL, 0);
    if (!self->world) {
        free(self);
        return NULL;
    }

    tw_spawn_many(self->world, TW_PARTS(TW_WITH_TAG(Location)), BOARD_PIECES, self->pieces);
    if (rules.index == BOARD_GRID) {
        tw_spatial_attach(self->world, &Location_component, 1);
    } else {
        self->relation = rules.index == BOARD_FRAGMENTING ? &InCell : &OnCell;
        tw_spawn_many(self->world, NULL, rules.side * rules.side, self->cells);
    }
    for (uint32_t i = 0; i < BOARD_PIECES; i++)
        jump(self, self->pieces[i]);
    return self;
}

uint64_t board_finish(board *self)
{
    uint64_t found = tw_world_error(self->world) ? 0 : self->found;
    tw_world_destroy(self->world);
    free(self);
    return found;
}

void board_move(board *self)
{
    for (uint32_t i = 0; i < BOARD_MOVES; i++)
        jump(self, self->pieces[random_below(&self->random, BOARD_PIECES)]);
    /* The upkeep belongs to the moves: sweeping tables, and the grid's catching up at a search. */
    tw_world_step(self->world);
    if (!self->relation)
        tw_spatial_search(self->world, NULL, 0, .shape = TW_CELL);
}

static void look_in_grid(board *self, square at)
{
    tw_hit hits[MOST_IN_A_CELL];
    uint32_t count = tw_spatial_search(self->world, hits, MOST_IN_A_CELL, .shape = TW_CELL,
                                       .at = { at.x, at.y });
    for (uint32_t i = 0; i < count && i < MOST_IN_A_CELL; i++)
        self->found += hits[i].entity;
}

static void list_sources(board *self, square at)
{
    tw_entity listed[MOST_IN_A_CELL];
    uint32_t count =
        tw_pair_sources(self->world, self->relation, cell_at(self, at), listed, MOST_IN_A_CELL);
    for (uint32_t i = 0; i < count && i < MOST_IN_A_CELL; i++)
        self->found += listed[i];
}

static void add_entities(tw_chunk *chunk)
{
    board *self = chunk->context;
    for (uint32_t i = 0; i < chunk->count; i++)
        self->found += chunk->entities[i];
}

void board_look_up(board *self)
{
    for (uint32_t i = 0; i < BOARD_LOOKUPS; i++) {
        square at = any_square(self);
        if (!self->relation)
            look_in_grid(self, at);
        else if (!self->rules.by_query)
            list_sources(self, at);
        else
            tw_each(self->world, .run = add_entities, .context = self, .target = cell_at(self, at),
                    .terms = TW_TERMS(TW_READ(Location), TW_PAIR(self->relation)));
    }
}

static void add_locations(tw_chunk *chunk)
{
    const Location *location = tw_read(chunk, Location);
    int32_t sum = 0;
    for (uint32_t i = 0; i < chunk->count; i++)
        sum += (int32_t)(location[i].x + location[i].y);
    ((board *)chunk->context)->found += (uint64_t)sum;
}

void board_pass(board *self)
{
    tw_each(self->world, .run = add_locations, .context = self,
            .terms = TW_TERMS(TW_READ(Location)));
}
