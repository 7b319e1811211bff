/* The data of a world, shared by the files of the ECS. Other layers include host.h. */
#ifndef SERVER_ECS_WORLD_H
#define SERVER_ECS_WORLD_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/map.h"
#include "server/ecs/executor.h"
#include "server/ecs/index_map.h"
#include "server/ecs/table.h"

typedef struct ecs_parallel_job ecs_parallel_job;
typedef struct ecs_query ecs_query;
typedef struct ecs_relation ecs_relation;
typedef struct ecs_system ecs_system;
typedef struct ecs_dirty_set ecs_dirty_set;

/* Ids of the tables that every world has. The first two never hold a row. */
enum {
    ECS_FREE,    /* the index has no entity */
    ECS_PENDING, /* the entity's spawn is deferred */
    ECS_BARE     /* entities with no table component */
};

#define ECS_NO_INDEX UINT32_MAX

typedef struct ecs_record {
    uint32_t generation; /* of the entity; for a free index, of the next entity to use it */
    uint32_t table;
    uint32_t row; /* for a free index, the next free one */
} ecs_record;

typedef ARRAY(tw_observer) ecs_observers;

struct ecs_component {
    const tw_component *description;
    uint32_t number, size;
    ARRAY(char *) by_table; /* the start of its values in each table, or NULL */
    ecs_table *set;         /* NULL unless it is sparse */
    uint64_t hash;
    uint32_t holders;     /* how many entities have it */
    uint32_t holders_xor; /* of their indices: with one holder, its index */
    index_map set_rows;   /* 1 + an entity's row in the set */
    ARRAY(ecs_dirty_set *) dirty_sets;
    ecs_observers observers;
    uint32_t host_observers; /* how many of the first ones are never silenced */
};

typedef struct ecs_name {
    char text[TW_MAX_NAME + 1];
    uint32_t index; /* of the entity */
    uint32_t next;  /* the next entry with the same hash, or the next free one */
} ecs_name;

/* An entry's number is 1 + its position, so that 0 means none. */
typedef struct ecs_names {
    ARRAY(ecs_name) entries;
    hash_map by_hash;
    index_map by_index;
    uint32_t first_free;
} ecs_names;

enum { ECS_CACHED_PARTS = 16, ECS_CACHED_COMPONENTS = 64, ECS_QUERY_BUCKETS = 64 };

/* The table and components of the last spawn, since the next one is likely to be the same. */
typedef struct ecs_spawn_cache {
    uint32_t table; /* 0 if there is none */
    uint32_t count;
    ecs_component *parts[ECS_CACHED_PARTS]; /* none is sparse */
} ecs_spawn_cache;

/* An index outside the ECS, such as the spatial grid, that follows one component. */
typedef struct ecs_attachment {
    void *self;
    const ecs_component *component;
    /* Runs after the game's remove observers, since those may still search the index. */
    void (*on_remove)(void *self, tw_entity entity);
    void (*update)(void *self);           /* before parallel systems, which may only read it */
    void (*pointers_expired)(void *self); /* those from tw_get_mut: around each system */
    void (*destroy)(void *self);
} ecs_attachment;

typedef ARRAY(uint64_t) ecs_commands;
typedef ARRAY(ecs_table *) ecs_table_list;

typedef struct ecs_step_time {
    uint64_t tick, systems_ns;
} ecs_step_time;

/* One thread's handle to a storage. The owning thread has one, and so has each parallel job. */
struct tw_world {
    ecs_storage *storage;
    ecs_parallel_job *job; /* NULL for the owner */
    uint32_t depth;        /* of running queries and observers; above zero, changes are deferred */
    ecs_commands commands;
    uint64_t random;
    /* Recently used components, or NULL. A job caches only those that its system may look up. */
    ecs_component *component_cache[ECS_CACHED_COMPONENTS];
    bool failed;
    error problem;
};

enum { ECS_MAX_JOBS = 64 }; /* that run together */

struct ecs_storage {
    ARRAY(ecs_record) records; /* by entity index */
    uint32_t first_free;
    uint32_t entity_count, max_entities;
    uint32_t exhausted_count; /* indices that have run out of generations */

    ecs_component *components;
    uint32_t component_count;
    hash_map numbers;        /* of the components, by the address of their description */
    ecs_component **by_name; /* sorted */
    ARRAY(ecs_component *) sparse;
    const ecs_component *notified_first; /* see ecs_notify_before_children; optional */
    ecs_relation *relations;
    uint32_t relation_count;
    uint32_t pair_count;
    ecs_names names;

    ARRAY(ecs_table *) tables;    /* by id */
    ecs_table_list tables_by_age; /* the order of every query, whenever it was cached */
    ARRAY(ecs_table *) buckets;   /* chains of tables, by hash */
    void *old_blocks;             /* a list of blocks that tables have outgrown */
    uint32_t first_free_table;    /* every lower id is in use */
    ARRAY(ecs_key) scratch_keys;
    ecs_spawn_cache spawn_cache;

    ARRAY(ecs_query *) queries;                  /* every one that caches tables */
    ecs_query *query_buckets[ECS_QUERY_BUCKETS]; /* chains of tw_each's, by their terms */
    ARRAY(ecs_dirty_set *) dirty_sets;
    ARRAY(struct ecs_change_log *) change_logs;
    ecs_dirty_set *removing; /* entities with a deferred removal */
    bool any_removing;
    ecs_commands applying; /* the buffer that alternates with the owner's */
    uint32_t observer_depth;
    bool is_silenced; /* see ecs_observers_silence */
    ecs_attachment attachment;
    void *retained; /* see ecs_set_retained */
    void (*destroy_retained)(void *retained);

    ARRAY(ecs_system *) systems;
    ARRAY(ecs_system *) schedule; /* empty until they are put in order */
    ARRAY(ecs_parallel_job *) jobs;
    /* For other threads to read: a serial system, each parallel job's, and an observer's subject.
     */
    const ecs_system *_Atomic running;
    const ecs_system *_Atomic running_jobs[ECS_MAX_JOBS];
    const char *_Atomic observed;
    uint64_t tick;
    double dt;
    ecs_step_time worst_steps[2]; /* of the current period, and of the one before */
    double period_age_s;

    void *host;
    const executor *runner;
    uint64_t (*now_ns)(void);
    void (*sink)(void *context, const char *message);
    void *sink_context;

    tw_world owner;
};

/* Records an error, which tw_world_error returns. */
void ecs_raise(tw_world *world, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

/* Each raises an error and evaluates to false. */
#define ecs_fail(world, ...) (ecs_raise(world, __VA_ARGS__), false)
#define ecs_out_of_memory(world) ecs_fail(world, "out of memory")

static inline uint32_t ecs_index(tw_entity entity)
{
    return (uint32_t)entity;
}

static inline uint32_t ecs_generation(tw_entity entity)
{
    return (uint32_t)(entity >> 32);
}

static inline tw_entity ecs_id(const ecs_storage *storage, uint32_t index)
{
    return (tw_entity)storage->records.items[index].generation << 32 | index;
}

/* NULL unless the entity is alive. A spawn invalidates the pointer. */
static inline ecs_record *ecs_record_of(const ecs_storage *storage, tw_entity entity)
{
    if (ecs_index(entity) >= storage->records.count)
        return NULL;
    ecs_record *record = &storage->records.items[ecs_index(entity)];
    return record->generation == ecs_generation(entity) && record->table != ECS_FREE ? record
                                                                                     : NULL;
}

static inline bool ecs_alive(const tw_world *world, tw_entity entity)
{
    return ecs_record_of(world->storage, entity) != NULL;
}

/* Where the component's values start in the table with this id, or NULL if that has none. */
static inline char *ecs_values_in(const ecs_component *component, uint32_t table)
{
    return table < component->by_table.count ? component->by_table.items[table] : NULL;
}

/* The table must have the component. */
static inline void *ecs_value_in(const ecs_component *component, uint32_t table, uint32_t row)
{
    return component->by_table.items[table] + (size_t)row * component->size;
}

/* The value that the entity with this index has, or NULL. */
static inline void *ecs_value(const ecs_storage *storage, uint32_t index,
                              const ecs_component *component)
{
    if (component->set) {
        uint32_t row = index_map_get(&component->set_rows, index);
        return row ? ecs_cell(component->set->columns, row - 1) : NULL;
    }
    const ecs_record *record = &storage->records.items[index];
    return ecs_values_in(component, record->table)
               ? ecs_value_in(component, record->table, record->row)
               : NULL;
}

/* For operations that cannot be deferred: false, and an error, unless at the top level. */
static inline bool ecs_check_outside(tw_world *world, const char *action)
{
    return !world->depth ||
           ecs_fail(world, "cannot %s within a system, a query or an observer", action);
}

#endif
