#include "server/ecs/relation.h"

#include "protocol/schema/description.h"

const tw_relation tw_child_of = { TW_RELATION(ChildOf), .exclusive = 1 };

static bool register_one(ecs_storage *storage, const tw_relation *description, error *problem)
{
    tw_relation current;
    if (!description_upgrade(&current, sizeof current, description, description->description_size))
        return error_fail(problem, "a relation " DESCRIPTION_IS_TOO_NEW);
    if (!description_is_name(current.name))
        return error_fail(problem, "describe a relation with TW_RELATION and a short name");
    if (tw_relation_find(&storage->owner, current.name))
        return error_fail(problem, "two relations are named %s", current.name);

    storage->relations[storage->relation_count] = (ecs_relation){
        .description = description,
        .number = storage->relation_count,
        .exclusive = current.exclusive,
        .fragmenting = current.fragmenting,
    };
    storage->relation_count++;
    return true;
}

bool ecs_relations_init(ecs_storage *storage, const tw_relation *const *descriptions,
                        error *problem)
{
    uint32_t count = 0;
    for (; descriptions && descriptions[count]; count++)
        if (count == TW_MAX_RELATIONS)
            return error_fail(problem, "a world holds at most %d relations", TW_MAX_RELATIONS);
    storage->relations = calloc(count + 1, sizeof *storage->relations);
    if (!storage->relations)
        return error_fail(problem, "out of memory");

    bool good = register_one(storage, &tw_child_of, problem);
    for (uint32_t i = 0; good && i < count; i++)
        good = register_one(storage, descriptions[i], problem);
    return good;
}

void ecs_relations_free(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->relation_count; i++) {
        ecs_relation *relation = &storage->relations[i];
        array_free(&relation->links);
        array_free(&relation->observers);
        index_map_free(&relation->first[ECS_SOURCE]);
        index_map_free(&relation->first[ECS_TARGET]);
        index_map_free(&relation->first_table);
    }
    free(storage->relations);
}

const tw_relation *tw_relation_find(const tw_world *world, const char *name)
{
    const ecs_storage *storage = world->storage;
    for (uint32_t i = 0; name && i < storage->relation_count; i++)
        if (strcmp(storage->relations[i].description->name, name) == 0)
            return storage->relations[i].description;
    return NULL;
}

ecs_relation *ecs_check_relation(tw_world *world, const char *action,
                                 const tw_relation *description)
{
    const ecs_storage *storage = world->storage;
    for (uint32_t i = 0; i < storage->relation_count; i++)
        if (storage->relations[i].description == description)
            return &storage->relations[i];
    if (description && description->name)
        ecs_raise(world, "cannot %s %s: it is not among the world's relations", action,
                  description->name);
    else
        ecs_raise(world, "cannot %s a relation without its description", action);
    return NULL;
}

/* Searches both lists together, so that the shorter one sets the cost. */
uint32_t ecs_link_find(const ecs_relation *relation, uint32_t source, uint32_t target)
{
    uint32_t outgoing = ecs_link_first(relation, ECS_SOURCE, source);
    uint32_t incoming = ecs_link_first(relation, ECS_TARGET, target);
    while (outgoing && incoming) {
        if (ecs_link_end(relation, ECS_TARGET, outgoing) == target)
            return outgoing;
        if (ecs_link_end(relation, ECS_SOURCE, incoming) == source)
            return incoming;
        outgoing = ecs_link_next(relation, ECS_SOURCE, outgoing);
        incoming = ecs_link_next(relation, ECS_TARGET, incoming);
    }
    return 0;
}

bool ecs_link_reserve(ecs_relation *relation, uint32_t source, uint32_t target)
{
    if (!relation->first_free) {
        uint32_t link = relation->links.count ? relation->links.count : 1;
        if (!array_extend(&relation->links, (size_t)link + 1))
            return false;
        relation->first_free = link;
    }
    return index_map_reserve(&relation->first[ECS_SOURCE], source) &&
           index_map_reserve(&relation->first[ECS_TARGET], target);
}

static void append(ecs_relation *relation, enum ecs_end end, uint32_t index, uint32_t link)
{
    ecs_link *links = relation->links.items;
    uint32_t *first = index_map_at(&relation->first[end], index);
    links[link].ends[end] = index;
    links[link].next[end] = 0;
    if (*first) {
        uint32_t last = links[*first].previous[end];
        links[link].previous[end] = last;
        links[last].next[end] = link;
    } else {
        *first = link;
    }
    links[*first].previous[end] = link;
}

static void detach(ecs_relation *relation, enum ecs_end end, uint32_t link)
{
    ecs_link *links = relation->links.items;
    uint32_t *first = index_map_at(&relation->first[end], links[link].ends[end]);
    uint32_t next = links[link].next[end];
    uint32_t previous = links[link].previous[end];
    links[next ? next : *first].previous[end] = previous;
    if (*first == link)
        *first = next;
    else
        links[previous].next[end] = next;
}

void ecs_link_add(ecs_storage *storage, ecs_relation *relation, uint32_t source, uint32_t target)
{
    uint32_t link = relation->first_free;
    assert(link && "ecs_link_reserve comes first");
    relation->first_free = relation->links.items[link].next[0];
    append(relation, ECS_SOURCE, source, link);
    append(relation, ECS_TARGET, target, link);
    storage->pair_count++;
}

void ecs_link_remove(ecs_storage *storage, ecs_relation *relation, uint32_t link)
{
    detach(relation, ECS_SOURCE, link);
    detach(relation, ECS_TARGET, link);
    relation->links.items[link].next[0] = relation->first_free;
    relation->first_free = link;
    storage->pair_count--;
}
