#include "server/ecs/system.h"

#include "protocol/schema/description.h"
#include "server/ecs/host.h"
#include "server/ecs/query.h"

/* Moves `list` to its next name, and returns that name's length: 0 at the end. */
static size_t next_name(const char **list)
{
    *list += strspn(*list, " ,");
    return strcspn(*list, " ,");
}

static bool is_named(const ecs_system *system, const char *name, size_t length)
{
    return strncmp(system->name, name, length) == 0 && system->name[length] == '\0';
}

static bool mentions(const char *list, const ecs_system *system)
{
    for (size_t length; (length = next_name(&list)); list += length)
        if (is_named(system, list, length))
            return true;
    return false;
}

static bool exists(const ecs_storage *storage, const char *name, size_t length)
{
    for (uint32_t i = 0; i < storage->systems.count; i++)
        if (is_named(storage->systems.items[i], name, length))
            return true;
    return false;
}

static bool precedes(const ecs_system *first, const ecs_system *second)
{
    return mentions(second->after, first) || mentions(first->before, second);
}

static ecs_system *create(const tw_system *given, ecs_query *query)
{
    const char *texts[] = { given->name, given->after ? given->after : "",
                            given->before ? given->before : "" };
    ecs_system *system =
        malloc(sizeof *system + strlen(texts[0]) + strlen(texts[1]) + strlen(texts[2]) + 3);
    if (!system)
        return NULL;
    *system = (ecs_system){
        .run = given->run,
        .context = given->context,
        .query = query,
        .phase = given->phase,
        .every = given->every ? given->every : 1,
        .parallel = given->parallel,
    };
    const char **copies[] = { &system->name, &system->after, &system->before };
    char *next = system->text;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *copies[i] = memcpy(next, texts[i], strlen(texts[i]) + 1);
        next += strlen(texts[i]) + 1;
    }
    return system;
}

static bool check_system(tw_world *world, const tw_system *system)
{
    if (!ecs_check_outside(world, "add a system"))
        return false;
    if (!description_is_name(system->name))
        return ecs_fail(world, "a system needs a name of 1 to %d letters, digits or '_'",
                        TW_MAX_NAME);
    if (!system->run)
        return ecs_fail(world, "system %s has no function to run", system->name);
    if (exists(world->storage, system->name, strlen(system->name)))
        return ecs_fail(world, "two systems are named %s", system->name);
    return world->storage->systems.count < TW_MAX_SYSTEMS ||
           ecs_fail(world, "a world holds at most %d systems", TW_MAX_SYSTEMS);
}

static bool check_parallel(tw_world *world, const char *name, const ecs_query *query)
{
    for (const ecs_term *term = query->terms; term < query->terms + query->term_count; term++)
        if (term->flags & ECS_LOOKS_UP && ecs_query_flags(query, term->component) & ECS_WRITES)
            return ecs_fail(world, "parallel system %s writes %s, so it cannot look it up", name,
                            term->component->description->name);
    return true;
}

bool tw_system_add_sized(tw_world *world, const tw_system *system, size_t system_size)
{
    ecs_storage *storage = world->storage;
    tw_system given;
    if (!description_upgrade(&given, sizeof given, system, system_size))
        return ecs_fail(world, "a system " DESCRIPTION_IS_TOO_NEW);
    ecs_term terms[TW_MAX_TERMS];
    ecs_query compiled;
    if (!check_system(world, &given) || !ecs_query_compile(world, given.terms, &compiled, terms) ||
        (given.parallel && !check_parallel(world, given.name, &compiled)))
        return false;
    ecs_query *query = ecs_query_cache(world, &compiled);
    if (!query)
        return false;

    ecs_system *added = create(&given, query);
    if (!added || !array_reserve(&storage->schedule, storage->systems.count + 1) ||
        !array_push(&storage->systems, added)) {
        free(added);
        return ecs_out_of_memory(world);
    }
    storage->schedule.count = 0;
    return true;
}

void ecs_systems_free(ecs_storage *storage)
{
    for (uint32_t i = 0; i < storage->systems.count; i++)
        free(storage->systems.items[i]);
    array_free(&storage->systems);
    array_free(&storage->schedule);
}

static bool check_names(tw_world *world, const ecs_system *system, const char *list)
{
    for (size_t length; (length = next_name(&list)); list += length)
        if (!exists(world->storage, list, length))
            return ecs_fail(world, "system %s is ordered by %.*s, which does not exist",
                            system->name, (int)length, list);
    return true;
}

/* The systems being placed, innermost first. Each must run before its `follower`. */
typedef struct dependency_chain {
    const ecs_system *system;
    const struct dependency_chain *follower;
} dependency_chain;

static bool fail_cycle(tw_world *world, const ecs_system *first, const dependency_chain *chain)
{
    error cycle;
    error_set(&cycle, "%s", first->name);
    for (; chain; chain = chain->system == first ? NULL : chain->follower)
        error_set(&cycle, "%s before %s", cycle.text, chain->system->name);
    return ecs_fail(world, "systems form a cycle: %s", cycle.text);
}

/* Appends the system to the schedule, after those that must precede it. */
static bool place(tw_world *world, ecs_system *system, const dependency_chain *follower)
{
    ecs_storage *storage = world->storage;
    if (system->mark != ECS_UNPLACED)
        return system->mark == ECS_PLACED || fail_cycle(world, system, follower);
    system->mark = ECS_PLACING;
    for (uint32_t i = 0; i < storage->systems.count; i++) {
        ecs_system *other = storage->systems.items[i];
        if (!precedes(other, system))
            continue;
        if (other->phase > system->phase)
            return ecs_fail(world, "system %s cannot precede %s, whose phase is earlier",
                            other->name, system->name);
        if (!place(world, other, &(dependency_chain){ system, follower }))
            return false;
    }
    system->mark = ECS_PLACED;
    storage->schedule.items[storage->schedule.count++] = system;
    return true;
}

static ecs_system *earliest_unplaced(const ecs_storage *storage)
{
    ecs_system *earliest = NULL;
    for (uint32_t i = 0; i < storage->systems.count; i++) {
        ecs_system *system = storage->systems.items[i];
        if (system->mark == ECS_UNPLACED && (!earliest || system->phase < earliest->phase))
            earliest = system;
    }
    return earliest;
}

static bool writes_what_is_used(const ecs_query *writer, const ecs_query *user)
{
    for (const ecs_term *term = writer->terms; term < writer->terms + writer->term_count; term++)
        if (term->flags & ECS_WRITES &&
            ecs_query_flags(user, term->component) & (ECS_READS | ECS_LOOKS_UP))
            return true;
    return false;
}

static bool may_overlap(const ecs_system *first, const ecs_system *second)
{
    return first->parallel && second->parallel && first->phase == second->phase &&
           !precedes(first, second) && !writes_what_is_used(first->query, second->query) &&
           !writes_what_is_used(second->query, first->query);
}

bool ecs_schedule(tw_world *world)
{
    ecs_storage *storage = world->storage;
    if (storage->schedule.count == storage->systems.count)
        return true;
    for (uint32_t i = 0; i < storage->systems.count; i++) {
        ecs_system *system = storage->systems.items[i];
        system->mark = ECS_UNPLACED;
        if (!check_names(world, system, system->after) ||
            !check_names(world, system, system->before))
            return false;
    }
    storage->schedule.count = 0;
    for (ecs_system *next; (next = earliest_unplaced(storage));)
        if (!place(world, next, NULL))
            return false;

    ecs_system **order = storage->schedule.items;
    for (uint32_t i = 0; i < storage->schedule.count; i++) {
        uint32_t start = i;
        while (start > 0 && may_overlap(order[start - 1], order[i]))
            start--;
        order[i]->earliest_start = start;
    }
    return true;
}
