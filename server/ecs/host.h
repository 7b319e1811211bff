/* The ECS's interface to the rest of the server, beyond the public API. A component's number is its
 * position in the list that the world was created with. Functions that take a const world only
 * read, so any number of threads may call them while nothing changes it. To learn of structural
 * changes use tw_observe; for a change of parent, observe tw_child_of.
 *
 * world.h is included so that accessors can be inline. Other layers use none of its members, and of
 * its names only ecs_index, ecs_generation, ecs_alive, ecs_raise, ecs_fail, ecs_out_of_memory,
 * ecs_check_outside and ecs_attachment. tests/ecs/interface.sh checks this. */
#ifndef SERVER_ECS_HOST_H
#define SERVER_ECS_HOST_H

#include "common/base/working_set.h"
#include "server/ecs/change_log.h"
#include "server/ecs/executor.h"
#include "server/ecs/world.h"

#define ECS_NO_NUMBER UINT32_MAX

/* ---- What the host provides ---- */

void ecs_set_host(tw_world *world, void *host);
void *ecs_host(const tw_world *world);

/* The sink receives every error, on the thread that owns the world. */
void ecs_set_error_sink(tw_world *world, void (*sink)(void *context, const char *message),
                        void *context);

void ecs_set_dt(tw_world *world, double dt);

/* The clock times the systems. Worker threads call it too. */
void ecs_set_clock(tw_world *world, uint64_t (*now_ns)(void));

/* For parallel systems; NULL is serial. It must outlive its use. */
void ecs_set_executor(tw_world *world, const executor *runner);

/* In a despawn, this component's observers then run while the entity still has its children. It
 * must be registered, and kept in tables. */
void ecs_notify_before_children(tw_world *world, const tw_component *component);

/* Whether this is the `chunk->world` of a parallel system, which must not use the host's state. */
bool ecs_in_parallel(const tw_world *world);

/* As tw_world_step and tw_world_destroy, which refuse a world that has a host. */
bool ecs_step(tw_world *world);
void ecs_destroy(tw_world *world);

/* Puts the systems in order now, so that a cycle or an unknown name shows before the first step. */
bool ecs_schedule(tw_world *world);

/* The world takes ownership of its one attachment. ecs_attached gives its `self`, or NULL. */
void ecs_attach(tw_world *world, const ecs_attachment *attachment);
void *ecs_attached(const tw_world *world);

/* ---- Components and entities ---- */

uint32_t ecs_component_count(const tw_world *world);
const tw_component *ecs_component_at(const tw_world *world, uint32_t number);

/* ECS_NO_NUMBER if it is not registered. */
uint32_t ecs_number(const tw_world *world, const tw_component *component);

/* tw_child_of is relation 0. */
uint32_t ecs_relation_count(const tw_world *world);
const tw_relation *ecs_relation_at(const tw_world *world, uint32_t number);

/* NULL if the entity is dead or lacks the component; not NULL for a tag that it has. */
static inline const void *ecs_get(const tw_world *world, tw_entity entity, uint32_t number)
{
    const ecs_storage *storage = world->storage;
    if (!ecs_record_of(storage, entity))
        return NULL;
    return ecs_value(storage, ecs_index(entity), &storage->components[number]);
}

/* As ecs_component_handle. NULL and the error "cannot `action` ..." unless it is registered. */
const ecs_component *ecs_require_component(tw_world *world, const char *action,
                                           const tw_component *description);

/* A component, looked up once for many calls of ecs_value_of. It lasts as long as the world. */
static inline const ecs_component *ecs_component_handle(const tw_world *world, uint32_t number)
{
    return &world->storage->components[number];
}

/* Like ecs_get, but faster: the entity must be alive. */
static inline const void *ecs_value_of(const tw_world *world, tw_entity entity,
                                       const ecs_component *component)
{
    return ecs_value(world->storage, ecs_index(entity), component);
}

uint32_t ecs_entity_count(const tw_world *world);

/* Every entity's index is below this. Only ecs_clear lowers it. */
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

/* The id at an index below the bound. For a free index, the id that it will have next. */
tw_entity ecs_id_at(const tw_world *world, uint32_t index);

/* Restores the next index, ecs_index_bound(), from ecs_id_at's id: as an entity with no components
 * if `alive`, else as a free index. */
bool ecs_restore_id(tw_world *world, tw_entity id, bool alive);

/* The indices of a pair's two entities. */
typedef struct ecs_pair {
    uint32_t source, target;
} ecs_pair;

typedef ARRAY(ecs_pair) ecs_pairs;

/* Appends a relation's pairs in an order that, when they are added again, keeps every entity's
 * targets and sources oldest first. False when memory runs out. */
bool ecs_list_pairs(const tw_world *world, uint32_t relation_number, ecs_pairs *pairs);

/* A byte for each of a value's, which is zero unless a field describes it. `is_flat` says that it
 * has no string or list. The caller frees it. NULL when memory runs out. */
uint8_t *ecs_described_bytes(const tw_component *description, bool *is_flat);

uint64_t ecs_random_state(const tw_world *world);
void ecs_restore_progress(tw_world *world, uint64_t tick, uint64_t random_state);

/* The world takes ownership of its retained data, which it never reads. NULL until it is set. */
void ecs_set_retained(tw_world *world, void *retained, void (*destroy)(void *retained));
void *ecs_retained(const tw_world *world);

/* A save that is being restored, for the game's `migrate`: see tw_saved_take, tw_saved_entities. */
typedef struct ecs_saved_values {
    uint64_t game_version;
    bool (*take)(void *context, tw_entity entity, const char *path, tw_value *value);
    uint32_t (*list)(void *context, const char *component, tw_entity *entities, uint32_t capacity);
    void *context;
} ecs_saved_values;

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
    uint64_t worst_step_ns; /* its time in the step that ecs_worst_step names */
} ecs_system_report;

/* Each reports the next one, from a cursor that starts at 0, and is false past the last. */
bool ecs_report_table(const tw_world *world, uint32_t *cursor, ecs_table_report *report);
bool ecs_report_system(const tw_world *world, uint32_t *cursor, ecs_system_report *report);

/* The tick whose systems took longest in the last 15 to 30 s of the world's time, or 0. */
uint64_t ecs_worst_step(const tw_world *world);

#define ECS_ANY_JOB UINT32_MAX

/* The name of the system that is running, or NULL. Several parallel systems may be, so `job`
 * chooses one by the index that the executor gave. Any thread, even during a step. */
const char *ecs_running_system(const tw_world *world, uint32_t job);

/* The name of the component or relation whose observer is running, or NULL. Any thread. */
const char *ecs_running_observer(const tw_world *world);

/* Adds the memory that a step reads. */
void ecs_list_working_set(const tw_world *world, working_set *lines);

/* Asserts the invariants of the records, tables, sparse sets and relations, between steps. */
void ecs_validate(const tw_world *world);

#endif
