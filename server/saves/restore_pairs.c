#include "server/saves/restore_pairs.h"

#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/saves/retained.h"

typedef struct pair_restorer {
    tw_world *world;
    const saved_relation *saved;
    const tw_relation *relation; /* NULL if the game has none of that name or former name */
    retained_relation *retained; /* NULL until a pair needs it */
    error *problem;
} pair_restorer;

static const tw_relation *find_relation(const tw_world *world, const char *name)
{
    const tw_relation *found = tw_relation_find(world, name);
    for (uint32_t i = 0; !found && i < ecs_relation_count(world); i++) {
        const tw_relation *relation = ecs_relation_at(world, i);
        if (description_match(name, relation->name, relation->was))
            found = relation;
    }
    return found;
}

static bool retain(pair_restorer *self, retained_pair pair)
{
    const char *name = self->relation ? self->relation->name : self->saved->name;
    if (!self->retained && !(self->retained = retained_add_relation(self->world, name)))
        return error_fail(self->problem, "out of memory");
    self->retained->superseded = self->relation || self->saved->superseded;
    return array_push(&self->retained->pairs, pair) || error_fail(self->problem, "out of memory");
}

/* In an exclusive relation, the newest of a source's targets wins. Retained ones are the oldest. */
static bool restore_pair(pair_restorer *self, retained_pair pair)
{
    const tw_relation *relation = self->relation;
    if (!relation || (relation->exclusive && self->saved->superseded))
        return retain(self, pair);
    tw_entity rival = relation->exclusive ? tw_pair_target(self->world, pair.source, relation) : 0;
    if (rival && rival != pair.target) {
        if (self->saved->is_retained)
            return retain(self, pair);
        if (!retain(self, (retained_pair){ pair.source, rival }))
            return false;
    }
    return tw_pair_add(self->world, pair.source, relation, pair.target) ||
           save_fail_as_world(self->world, self->problem);
}

bool restore_pairs(const save *from, tw_world *world, error *problem)
{
    for (uint32_t i = 0; i < from->relations.count; i++) {
        const saved_relation *saved = &from->relations.items[i];
        pair_restorer self = { world, saved, find_relation(world, saved->name), NULL, problem };
        for (uint32_t end = 0; end < saved->ends.count; end += 2)
            if (!restore_pair(&self,
                              (retained_pair){ save_id(from, save_number(saved->ends, end)),
                                               save_id(from, save_number(saved->ends, end + 1)) }))
                return false;
    }
    return retained_of(world)->relations.count <= RETAINED_MAX_RELATIONS ||
           error_fail(problem, "it would retain more than %d relations; discard some first",
                      RETAINED_MAX_RELATIONS);
}
