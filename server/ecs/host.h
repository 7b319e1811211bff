/* What the program that hosts a world may do beyond the public API. Components go by number here:
 * their place in the list that the world was created with. Functions that take a const world only
 * read, so any number of threads may call them while nothing changes it.
 *
 * Structural changes are heard through tw_observe; for a change of parent, observe tw_child_of. */
#ifndef SERVER_ECS_HOST_H
#define SERVER_ECS_HOST_H

#include "server/ecs/change_log.h"
#include "server/ecs/executor.h"
#include "server/ecs/world.h"

/* Defined in world.h, inline:
 *
 *     uint32_t ecs_index(tw_entity entity);
 *     uint32_t ecs_generation(tw_entity entity);
 *     bool ecs_alive(const tw_world *world, tw_entity entity);
 *     const void *ecs_get(const tw_world *world, tw_entity entity, uint32_t number);
 *
 * and there too:
 *
 *     bool ecs_fail(tw_world *world, const char *format, ...);
 */

#define ECS_NO_NUMBER UINT32_MAX

/* ---- What the host lends the world ---- */

void ecs_set_host(tw_world *world, void *host);
void *ecs_host(const tw_world *world);

/* The sink hears every error, on the thread that owns the world. */
void ecs_set_error_sink(tw_world *world, void (*sink)(void *context, const char *message),
                        void *context);

void ecs_set_dt(tw_world *world, double dt);

/* Times the systems. It is called from worker threads too. */
void ecs_set_clock(tw_world *world, uint64_t (*now_ns)(void));

/* For parallel systems; NULL is serial. It must outlive its use. */
void ecs_set_executor(tw_world *world, const executor *runner);

/* Whether this is the `chunk->world` of a parallel system, where the host's state is off limits. */
bool ecs_in_parallel(const tw_world *world);

/* As tw_world_step and tw_world_destroy, which refuse a world that has a host. */
bool ecs_step(tw_world *world);
void ecs_destroy(tw_world *world);

/* Puts the systems in order now, so that a cycle or an unknown name shows before the first step. */
bool ecs_schedule(tw_world *world);

/* ---- Components and entities ---- */

uint32_t ecs_component_count(const tw_world *world);
const tw_component *ecs_component_at(const tw_world *world, uint32_t number);

/* ECS_NO_NUMBER if it is not registered. */
uint32_t ecs_number(const tw_world *world, const tw_component *component);

/* tw_child_of is relation 0. */
uint32_t ecs_relation_count(const tw_world *world);
const tw_relation *ecs_relation_at(const tw_world *world, uint32_t number);

/* A component, looked up once for many calls of ecs_value_of. It lasts as long as the world. */
static inline const ecs_component *ecs_component_handle(const tw_world *world, uint32_t number)
{
    return &world->store->components[number];
}

/* Like ecs_get, but faster: the entity must be alive. */
static inline const void *ecs_value_of(const tw_world *world, tw_entity entity,
                                       const ecs_component *component)
{
    return ecs_value(world->store, ecs_index(entity), component);
}

uint32_t ecs_entity_count(const tw_world *world);

/* Every entity's index is below this. It never falls. */
uint32_t ecs_index_bound(const tw_world *world);

/* The live entity with this index, or 0. */
tw_entity ecs_entity_at(const tw_world *world, uint32_t index);

/* Fills `numbers`, up to `capacity`, and returns how many components the entity has. */
uint32_t ecs_components_of(const tw_world *world, tw_entity entity, uint32_t *numbers,
                           uint32_t capacity);

/* Each is 0 where there is none, or for a dead entity. */
tw_entity ecs_parent(const tw_world *world, tw_entity child);
tw_entity ecs_first_child(const tw_world *world, tw_entity parent);
tw_entity ecs_next_sibling(const tw_world *world, tw_entity child);

/* ---- Saving ---- */

/* The id that an index below the bound holds, or if it is free will hold next. */
tw_entity ecs_id_at(const tw_world *world, uint32_t index);

/* Brings back the next index, ecs_index_bound(), as ecs_id_at gave it: bare if alive, else free. */
bool ecs_restore_id(tw_world *world, tw_entity id, bool alive);

/* The indices of a pair's two entities. */
typedef struct ecs_pair {
    uint32_t source, target;
} ecs_pair;

typedef ARRAY(ecs_pair) ecs_pairs;

/* Appends a relation's pairs, so that adding them in that order keeps every entity's targets and
 * sources oldest first. False when memory runs out. */
bool ecs_list_pairs(const tw_world *world, uint32_t relation_number, ecs_pairs *pairs);

uint64_t ecs_random_state(const tw_world *world);
void ecs_restore_progress(tw_world *world, uint64_t tick, uint64_t random_state);

/* ---- Inspecting ---- */

typedef struct ecs_table_report {
    const ecs_column *columns; /* each has a `number`; they last until the next step */
    uint32_t column_count;
    uint32_t pair_count;
    uint32_t entities;
    size_t bytes;
} ecs_table_report;

typedef struct ecs_system_report {
    const char *name;
    uint64_t runs;
    uint64_t last_ns; /* summed over threads */
    uint64_t total_ns;
} ecs_system_report;

/* Each reports the next one, from a cursor that starts at 0, and is false past the last. */
bool ecs_report_table(const tw_world *world, uint32_t *cursor, ecs_table_report *report);
bool ecs_report_system(const tw_world *world, uint32_t *cursor, ecs_system_report *report);

/* The name of the system that is running, or NULL. Any thread, even during a step. */
const char *ecs_running_system(const tw_world *world);

#endif
