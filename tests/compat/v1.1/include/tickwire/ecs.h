/* The entity component system: a world of entities, their components, and systems that run on them.
 *
 * Threads: one thread at a time uses a world. A parallel system uses only `chunk->world`.
 * Lifetimes: arguments are copied, except descriptions, which must outlive the world. A pointer to
 * a component lasts until the next structural change or step, or the end of its system.
 * Structural changes (spawn, despawn, add, remove, relate) made in a system, a query or an observer
 * are deferred until it ends, which is the sync point.
 * Errors: misuse returns false, 0 or NULL and leaves a message for tw_world_error.
 */
#ifndef TICKWIRE_ECS_H
#define TICKWIRE_ECS_H

#include <tickwire/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    TW_MAX_ENTITIES = 1 << 26,
    TW_MAX_COMPONENTS = 4096, /* in a world */
    TW_MAX_RELATIONS = 256,
    TW_MAX_SYSTEMS = 1024,
    TW_MAX_FRAGMENTING = 64, /* fragmenting pairs from one source */
    TW_MAX_TERMS = 32,       /* in a query */
    TW_MAX_PARTS = 512,      /* in one spawn */
    TW_MAX_CHUNK = 1024,     /* entities in a chunk */
    TW_MAX_DEPTH = 64        /* ancestors of an entity; also observers that trigger each other */
};

typedef struct tw_world tw_world;

/* A kind of link from one entity, the source, to another, the target:
 * `const tw_relation InCell = { TW_RELATION(InCell), .exclusive = 1 };` */
typedef struct tw_relation {
    const char *name;
    uint32_t description_size;
    uint32_t exclusive;   /* a source has one target: a new one replaces the old */
    uint32_t fragmenting; /* sources with the same targets get tables of their own */
    uint32_t reserved;    /* zero */
    const char *was;      /* earlier names, separated by spaces, that saves may use */
} tw_relation;

#define TW_RELATION(Name) .name = #Name, .description_size = sizeof(tw_relation)

/* A list with its final NULL: TW_RELATIONS(&InCell, &Likes) */
#define TW_RELATIONS(...) TW_LIST_(const tw_relation *, __VA_ARGS__)

/* Every world has it. It is exclusive and has no cycles. Despawning a parent despawns its children.
 */
TW_API extern const tw_relation tw_child_of;

/* ---- Worlds ---- */

typedef struct tw_world_options {
    const tw_component *const *components; /* TW_COMPONENTS */
    const tw_relation *const *relations;   /* TW_RELATIONS */
    uint64_t seed;
    double dt;             /* seconds in a tick; by default 1/60 */
    uint32_t max_entities; /* by default TW_MAX_ENTITIES */
    uint32_t reserved;     /* zero */
} tw_world_options;

TW_API tw_world *tw_world_create_sized(const tw_world_options *options, size_t options_size,
                                       char *reason, size_t reason_size);

/* The caller owns the world. On failure NULL, with the cause in `reason` if that is given. */
static inline tw_world *tw_world_create(const tw_world_options *options, char *reason,
                                        size_t reason_size)
{
    return tw_world_create_sized(options, sizeof *options, reason, reason_size);
}

/* These two are not for a world that a session hosts. */

/* Frees the world without calling observers. NULL is allowed. */
TW_API void tw_world_destroy(tw_world *world);

/* Advances the tick and runs the systems. False, with nothing run, if they cannot be ordered. */
TW_API bool tw_world_step(tw_world *world);

/* The tick that is running or ran last: 0 before the first step. */
TW_API uint64_t tw_world_tick(const tw_world *world);
TW_API double tw_world_dt(const tw_world *world);

/* A digest of ids, names, pairs, components, described fields, the tick and the random state. */
TW_API uint64_t tw_world_hash(tw_world *world);

/* Returns and clears the first error since the last call, or returns NULL. The text is valid until
 * the next error. */
TW_API const char *tw_world_error(tw_world *world);

/* Raises an error of the game's own. Always false. */
TW_API bool tw_fail(tw_world *world, const char *message);

/* The world's seeded random source: 64 bits; from `low` up to `high`; from 0 to `count` - 1. */
TW_API uint64_t tw_random(tw_world *world);
TW_API double tw_random_between(tw_world *world, double low, double high);
TW_API uint32_t tw_random_below(tw_world *world, uint32_t count);

/* ---- Entities ---- */

/* tw_spawn(world, TW_WITH(Position, .x = 1), TW_WITH_TAG(Enemy)) */
#define tw_spawn(world, ...) tw_entity_spawn(world, TW_PARTS(__VA_ARGS__))

/* `parts` may be NULL. A deferred spawn's id is alive at once, and its components arrive later. */
TW_API tw_entity tw_entity_spawn(tw_world *world, const tw_part *parts);

/* Spawns `count` entities, and lists them in `spawned` if that is given. Each part's value is an
 * array of `count`, or NULL. */
TW_API bool tw_spawn_many(tw_world *world, const tw_part *parts, uint32_t count,
                          tw_entity *spawned);

TW_API bool tw_despawn(tw_world *world, tw_entity entity);
TW_API bool tw_alive(const tw_world *world, tw_entity entity);

/* A name is unique, and 1 to TW_MAX_NAME bytes of UTF-8; NULL removes it. The returned text is
 * valid until any name is set or its entity is despawned. */
TW_API bool tw_entity_set_name(tw_world *world, tw_entity entity, const char *name);
TW_API const char *tw_entity_name(tw_world *world, tw_entity entity);
TW_API tw_entity tw_entity_find(const tw_world *world, const char *name);

/* ---- Components ---- */

#define tw_has(world, entity, T) tw_component_has(world, entity, &T##_component)
#define tw_get(world, entity, T) ((const T *)tw_component_get(world, entity, &T##_component))
#define tw_get_mut(world, entity, T) ((T *)tw_component_get_mut(world, entity, &T##_component))
#define tw_add(world, entity, T) tw_component_add(world, entity, &T##_component)
#define tw_remove(world, entity, T) tw_component_remove(world, entity, &T##_component)
#define tw_set(world, entity, T, ...) \
    tw_component_set(world, entity, &T##_component, TW_VALUE_(T, __VA_ARGS__))
#define tw_count(world, T) tw_component_count(world, &T##_component)
#define tw_single(world, T) tw_component_single(world, &T##_component)

/* A singleton is a component that exactly one entity has. Otherwise these are NULL and an error. */
#define tw_singleton(world, T) ((const T *)tw_singleton_get(world, &T##_component))
#define tw_singleton_mut(world, T) ((T *)tw_singleton_get_mut(world, &T##_component))

/* Returns false for a dead entity, without an error. */
TW_API bool tw_component_has(tw_world *world, tw_entity entity, const tw_component *component);

/* NULL, and no error, if the entity lacks the component. Getting it mutable counts as a write. */
TW_API const void *tw_component_get(tw_world *world, tw_entity entity,
                                    const tw_component *component);
TW_API void *tw_component_get_mut(tw_world *world, tw_entity entity, const tw_component *component);

/* Adds the component zeroed, unless it is there. */
TW_API bool tw_component_add(tw_world *world, tw_entity entity, const tw_component *component);

/* Overwrites the component at once, or adds it with this value. */
TW_API bool tw_component_set(tw_world *world, tw_entity entity, const tw_component *component,
                             const void *value);

/* Removes the component if it is there. */
TW_API bool tw_component_remove(tw_world *world, tw_entity entity, const tw_component *component);

/* The number of entities that have the component; the only entity that has it, or 0 if none or
 * several do. Both take constant time. */
TW_API uint32_t tw_component_count(tw_world *world, const tw_component *component);
TW_API tw_entity tw_component_single(tw_world *world, const tw_component *component);

TW_API const void *tw_singleton_get(tw_world *world, const tw_component *component);
TW_API void *tw_singleton_get_mut(tw_world *world, const tw_component *component);

/* ---- Reflection ---- */

/* NULL, and no error, if the world has none of that name. */
TW_API const tw_component *tw_component_find(const tw_world *world, const char *name);
TW_API const tw_relation *tw_relation_find(const tw_world *world, const char *name);

/* Like every function that lists, fills up to `capacity` and returns the total count. */
TW_API uint32_t tw_entity_components(tw_world *world, tw_entity entity,
                                     const tw_component **components, uint32_t capacity);

/* As tw_field_get and tw_field_set, with the component first in the path: "Bag.items[3].count". */
TW_API bool tw_entity_get_field(tw_world *world, tw_entity entity, const char *path,
                                tw_value *value);
TW_API bool tw_entity_set_field(tw_world *world, tw_entity entity, const char *path,
                                const tw_value *value);

/* ---- Pairs ---- */

/* A pair ends when its source or its target is despawned. */
TW_API bool tw_pair_add(tw_world *world, tw_entity source, const tw_relation *relation,
                        tw_entity target);

/* In these two, a target of 0 means any target. */
TW_API bool tw_pair_remove(tw_world *world, tw_entity source, const tw_relation *relation,
                           tw_entity target);
TW_API bool tw_pair_has(tw_world *world, tw_entity source, const tw_relation *relation,
                        tw_entity target);

/* The oldest target of `source`, or 0. */
TW_API tw_entity tw_pair_target(tw_world *world, tw_entity source, const tw_relation *relation);

/* List the other ends of an entity's pairs, oldest first. */
TW_API uint32_t tw_pair_targets(tw_world *world, tw_entity source, const tw_relation *relation,
                                tw_entity *targets, uint32_t capacity);
TW_API uint32_t tw_pair_sources(tw_world *world, const tw_relation *relation, tw_entity target,
                                tw_entity *sources, uint32_t capacity);

#define tw_set_parent(world, child, parent) tw_pair_add(world, child, &tw_child_of, parent)
#define tw_parent(world, child) tw_pair_target(world, child, &tw_child_of)
#define tw_children(world, parent, children, capacity) \
    tw_pair_sources(world, &tw_child_of, parent, children, capacity)

/* ---- Queries ---- */

enum tw_term_kind {
    TW_TERM_READ = 1,
    TW_TERM_WRITE,
    TW_TERM_MAY_READ, /* optional: tw_read is NULL in chunks that lack it */
    TW_TERM_MAY_WRITE,
    TW_TERM_HAS,
    TW_TERM_WITHOUT,
    TW_TERM_CHANGED, /* read; other code added or wrote it since the last run. Of several such
                        terms, one is enough */
    TW_TERM_LOOKUP,  /* matches anything: lets a parallel system read it from any entity */
    TW_TERM_PAIR,    /* has a pair of the relation: to the query's target, if it has one */
    TW_TERM_NO_PAIR
};

/* A list of terms ends with a zeroed one. */
typedef struct tw_term {
    const void *subject; /* a tw_component, or for the kinds of pair a tw_relation */
    uint64_t kind;       /* enum tw_term_kind */
} tw_term;

/* clang-format off */
#define TW_READ(T) { &T##_component, TW_TERM_READ }
#define TW_WRITE(T) { &T##_component, TW_TERM_WRITE }
#define TW_MAY_READ(T) { &T##_component, TW_TERM_MAY_READ }
#define TW_MAY_WRITE(T) { &T##_component, TW_TERM_MAY_WRITE }
#define TW_HAS(T) { &T##_component, TW_TERM_HAS }
#define TW_WITHOUT(T) { &T##_component, TW_TERM_WITHOUT }
#define TW_CHANGED(T) { &T##_component, TW_TERM_CHANGED }
#define TW_LOOKUP(T) { &T##_component, TW_TERM_LOOKUP }
#define TW_PAIR(relation) { relation, TW_TERM_PAIR }
#define TW_NO_PAIR(relation) { relation, TW_TERM_NO_PAIR }
#define TW_TERMS(...) TW_ARRAY_(tw_term, __VA_ARGS__, { NULL, 0 })
/* clang-format on */

/* Matching entities whose components are contiguous. Valid during the call that receives it. */
typedef struct tw_chunk {
    tw_world *world;
    const tw_entity *entities;
    void *context;
    uint32_t count;
    float dt; /* seconds since the system last ran */
} tw_chunk;

/* Arrays of `chunk->count`. Calling tw_write counts as writing them all. */
#define tw_read(chunk, T) ((const T *)tw_chunk_read(chunk, &T##_component))
#define tw_write(chunk, T) ((T *)tw_chunk_write(chunk, &T##_component))

TW_API const void *tw_chunk_read(tw_chunk *chunk, const tw_component *component);
TW_API void *tw_chunk_write(tw_chunk *chunk, const tw_component *component);

typedef struct tw_query {
    const tw_term *terms;
    void (*run)(tw_chunk *chunk);
    void *context;
    tw_entity target; /* of the first TW_PAIR term */
} tw_query;

/* tw_each(world, .run = heal, .terms = TW_TERMS(TW_WRITE(Health), TW_HAS(Player))) */
#define tw_each(world, ...) \
    tw_query_run_sized(world, TW_VALUE_(tw_query, __VA_ARGS__), sizeof(tw_query))

/* Calls `run` for each chunk. The world caches the matching tables by the terms, so there is no
 * handle to keep. TW_CHANGED counts from the last run of the same terms and function. */
TW_API bool tw_query_run_sized(tw_world *world, const tw_query *query, size_t query_size);

/* ---- Systems ---- */

/* Phases run in rising order, and any other number is a phase too. */
enum tw_phase { TW_PRE_UPDATE = -100, TW_UPDATE = 0, TW_POST_UPDATE = 100 };

typedef struct tw_system {
    const char *name; /* unique: letters, digits and underscores */
    void (*run)(tw_chunk *chunk);
    const tw_term *terms; /* with none to match, `run` is called once, with an empty chunk */
    void *context;
    const char *after;  /* names of systems, separated by spaces; by default they run as added */
    const char *before; /* likewise */
    int32_t phase;      /* enum tw_phase */
    uint32_t every;     /* runs on ticks that are a multiple of this */
    uint32_t parallel;  /* touches only what its terms declare, so may run on several threads */
    uint32_t reserved;  /* zero */
} tw_system;

/* tw_system_add(world, move, .terms = TW_TERMS(TW_WRITE(Position), TW_READ(Velocity))) */
#define tw_system_add(world, ...) TW_SYSTEM_ADD_(world, __VA_ARGS__, .reserved = 0)
#define TW_SYSTEM_ADD_(world, function, ...)                                                     \
    tw_system_add_sized(world,                                                                   \
                        TW_VALUE_(tw_system, .name = #function, .run = (function), __VA_ARGS__), \
                        sizeof(tw_system))

/* Not from within a system, a query or an observer. */
TW_API bool tw_system_add_sized(tw_world *world, const tw_system *system, size_t system_size);

/* ---- Observers ---- */

/* What happened to an entity. Valid during the call that receives it. */
typedef struct tw_notice {
    tw_world *world;
    tw_entity entity;
    const tw_component *component; /* NULL for a pair */
    const void *value;             /* of the component */
    tw_entity target;              /* of the pair */
    void *context;
} tw_notice;

typedef struct tw_observer {
    const tw_component *component;              /* either this */
    const tw_relation *relation;                /* or this */
    void (*on_add)(const tw_notice *notice);    /* after an add or a spawn */
    void (*on_set)(const tw_notice *notice);    /* after a value is given; not for pointer writes */
    void (*on_remove)(const tw_notice *notice); /* before a removal or a despawn */
    void *context;
} tw_observer;

/* tw_observe(world, .component = &Health_component, .on_set = check_death) */
#define tw_observe(world, ...) \
    tw_observer_add_sized(world, TW_VALUE_(tw_observer, __VA_ARGS__), sizeof(tw_observer))

/* Not from within a system, a query or an observer. It lasts as long as the world. */
TW_API bool tw_observer_add_sized(tw_world *world, const tw_observer *observer,
                                  size_t observer_size);

#ifdef __cplusplus
}
#endif

#endif
