/* The inside of a world, shared by the files of the ECS. Other layers include host.h. */
#ifndef SERVER_ECS_WORLD_H
#define SERVER_ECS_WORLD_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "server/ecs/executor.h"
#include "server/ecs/index_map.h"
#include "server/ecs/table.h"

typedef struct ecs_change_log ecs_change_log;
typedef struct ecs_lane ecs_lane;
typedef struct ecs_names ecs_names;
typedef struct ecs_query ecs_query;
typedef struct ecs_relation ecs_relation;
typedef struct ecs_system ecs_system;
typedef struct ecs_watcher ecs_watcher;

/* Ids of the tables that every world has. The first two never hold a row. */
enum {
    ECS_FREE,    /* the index has no entity */
    ECS_PENDING, /* its spawn is deferred */
    ECS_BARE     /* entities with no table component */
};

#define ECS_NO_INDEX UINT32_MAX

typedef struct ecs_record {
    uint32_t generation; /* of the entity, or of the next one to take a free index */
    uint32_t table;
    uint32_t row; /* or the next free index */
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
    ARRAY(ecs_watcher *) watchers;
    ecs_observers observers;
};

typedef struct ecs_registration {
    const tw_component *description;
    ecs_component *component;
} ecs_registration;

enum { ECS_MOULD_PARTS = 16, ECS_SHORTCUTS = 64 };

/* What the last spawn looked up, since the next is likely to be of the same kind. */
typedef struct ecs_mould {
    uint32_t table; /* 0 if there is none */
    uint32_t count;
    ecs_component *parts[ECS_MOULD_PARTS]; /* none is sparse */
} ecs_mould;

/* An index kept beside the ECS, which the world owns but knows nothing of. */
typedef struct ecs_attachment {
    void *self;
    const ecs_component *component;
    /* Its remove observer. It comes after the game's, since those may still search. */
    void (*on_remove)(void *self, tw_entity entity);
    void (*update)(void *self); /* before parallel systems, which may only read it */
    void (*destroy)(void *self);
    /* The game may have written through a pointer after the index last read it. It is updated when
     * such pointers expire. */
    bool behind;
} ecs_attachment;

typedef ARRAY(uint64_t) ecs_commands;

/* A way into a store. The owning thread has one, and so has each job of a parallel system. */
struct tw_world {
    ecs_store *store;
    ecs_lane *lane; /* NULL for the owner */
    uint32_t depth; /* of queries and observers under way; changes wait while it is not zero */
    ecs_commands commands;
    uint64_t random;
    /* Components used of late, or NULL. A lane has only those that its system may look up. */
    ecs_component *shortcuts[ECS_SHORTCUTS];
    bool failed;
    error problem;
};

struct ecs_store {
    ARRAY(ecs_record) records; /* by entity index */
    uint32_t first_free;
    uint32_t entity_count, max_entities;
    uint32_t spent_count; /* indices that have run out of generations */

    ecs_component *components;
    uint32_t component_count;
    uint32_t registry_mask;
    ecs_registration *registry; /* open addressing, by the description's address */
    ecs_component **by_name;    /* sorted */
    ARRAY(ecs_component *) sparse;
    ecs_relation *relations;
    uint32_t relation_count;
    uint32_t pair_count;
    ecs_names *names;

    ARRAY(ecs_table *) tables;  /* by id */
    ARRAY(ecs_table *) buckets; /* by hash */
    void *retired;              /* a chain of outgrown blocks */
    uint32_t first_hole;        /* no id below it is vacant */
    ARRAY(ecs_key) scratch_keys;
    ecs_mould mould;

    ARRAY(ecs_query *) queries; /* every one that caches tables */
    ecs_query **query_buckets;
    ARRAY(ecs_watcher *) watchers;
    ARRAY(ecs_change_log *) journals;
    ecs_watcher *losing; /* entities with a deferred removal */
    bool any_losing;
    ecs_commands replaying; /* the buffer that alternates with the owner's */
    uint32_t observer_depth;
    ecs_attachment attachment;

    ARRAY(ecs_system *) systems;
    ARRAY(ecs_system *) schedule; /* empty until they are put in order */
    ARRAY(ecs_lane *) lanes;
    ecs_system *_Atomic running;
    uint64_t tick;
    double dt;

    void *host;
    const executor *runner;
    uint64_t (*now_ns)(void);
    void (*sink)(void *context, const char *message);
    void *sink_context;

    tw_world owner;
};

/* Raises an error. */
void ecs_raise(tw_world *world, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));

/* Raises an error and is false. */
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

static inline tw_entity ecs_id(const ecs_store *store, uint32_t index)
{
    return (tw_entity)store->records.items[index].generation << 32 | index;
}

/* NULL unless the entity is alive. It moves when another is spawned. */
static inline ecs_record *ecs_record_of(const ecs_store *store, tw_entity entity)
{
    if (ecs_index(entity) >= store->records.count)
        return NULL;
    ecs_record *record = &store->records.items[ecs_index(entity)];
    return record->generation == ecs_generation(entity) && record->table != ECS_FREE ? record
                                                                                     : NULL;
}

static inline bool ecs_alive(const tw_world *world, tw_entity entity)
{
    return ecs_record_of(world->store, entity) != NULL;
}

/* Where the component's values start in the table with this id, or NULL if that has none. */
static inline char *ecs_values_in(const ecs_component *component, uint32_t table)
{
    return table < component->by_table.count ? component->by_table.items[table] : NULL;
}

/* The table has the component. */
static inline void *ecs_value_in(const ecs_component *component, uint32_t table, uint32_t row)
{
    return component->by_table.items[table] + (size_t)row * component->size;
}

/* The value that the entity with this index has, or NULL. */
static inline void *ecs_value(const ecs_store *store, uint32_t index,
                              const ecs_component *component)
{
    if (component->set) {
        uint32_t row = index_map_get(&component->set_rows, index);
        return row ? ecs_cell(component->set->columns, row - 1) : NULL;
    }
    const ecs_record *record = &store->records.items[index];
    return ecs_values_in(component, record->table)
               ? ecs_value_in(component, record->table, record->row)
               : NULL;
}

/* NULL if the entity is dead or lacks the component; not NULL for a tag that it has. */
static inline const void *ecs_get(const tw_world *world, tw_entity entity, uint32_t number)
{
    const ecs_store *store = world->store;
    if (!ecs_record_of(store, entity))
        return NULL;
    return ecs_value(store, ecs_index(entity), &store->components[number]);
}

#endif
