/* Stores each pair of a relation as a link. A link is in two lists, both oldest first: its source's
 * and its target's. Entities are given by index, and link 0 means none. */
#ifndef SERVER_ECS_RELATION_H
#define SERVER_ECS_RELATION_H

#include "server/ecs/world.h"

enum { ECS_CHILD_OF };
enum ecs_end { ECS_SOURCE, ECS_TARGET };

typedef struct ecs_link {
    uint32_t ends[2];     /* enum ecs_end indexes these three */
    uint32_t next[2];     /* 0 for the last */
    uint32_t previous[2]; /* for the first, the last */
} ecs_link;

struct ecs_relation {
    const tw_relation *description;
    uint32_t number;
    bool exclusive, fragmenting;
    ARRAY(ecs_link) links;
    uint32_t first_free;   /* chained through next[0] */
    index_map first[2];    /* the first link that has an entity at that end */
    index_map first_table; /* by target, if it is fragmenting */
    ecs_observers observers;
    uint32_t host_observers; /* as for a component */
};

bool ecs_relations_init(ecs_storage *storage, const tw_relation *const *descriptions,
                        error *problem);
void ecs_relations_free(ecs_storage *storage);

/* NULL and an error, "cannot `action` ...", unless it is registered. */
ecs_relation *ecs_check_relation(tw_world *world, const char *action,
                                 const tw_relation *description);

static inline uint32_t ecs_link_first(const ecs_relation *relation, enum ecs_end end,
                                      uint32_t index)
{
    return index_map_get(&relation->first[end], index);
}

static inline uint32_t ecs_link_next(const ecs_relation *relation, enum ecs_end end, uint32_t link)
{
    return relation->links.items[link].next[end];
}

static inline uint32_t ecs_link_end(const ecs_relation *relation, enum ecs_end end, uint32_t link)
{
    return relation->links.items[link].ends[end];
}

uint32_t ecs_link_find(const ecs_relation *relation, uint32_t source, uint32_t target);

bool ecs_link_reserve(ecs_relation *relation, uint32_t source, uint32_t target);
void ecs_link_add(ecs_storage *storage, ecs_relation *relation, uint32_t source, uint32_t target);
void ecs_link_remove(ecs_storage *storage, ecs_relation *relation, uint32_t link);

#endif
