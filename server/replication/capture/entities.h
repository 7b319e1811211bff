/* The replicated entities: the state that all clients share for each entity, and this tick's dirty
 * flags. It is updated once in a tick, and then only read while the clients are served. An entity
 * that nobody has seen has no versions, and is never captured. */
#ifndef SERVER_REPLICATION_CAPTURE_ENTITIES_H
#define SERVER_REPLICATION_CAPTURE_ENTITIES_H

#include "server/replication/capture/history.h"
#include "server/spatial/host.h"

enum dirty_flag {
    DIRTY_CHANGED = 1,         /* shifted left by the audience that has a new version */
    DIRTY_DESPAWNED = 1 << 2,  /* the entity that had this slot is despawned */
    DIRTY_MOVED = 1 << 3,      /* it moved further than `max_drift` */
    DIRTY_RELEVANCY = 1 << 4,  /* the rules for who sees it may have changed */
    DIRTY_STRUCTURE = 1 << 5,  /* not for views: more than its values may have changed */
    DIRTY_PROPAGATED = 1 << 6, /* not for views: its descendants have DIRTY_RELEVANCY too */
    DIRTY_TELEPORTED = 1 << 7, /* not for views: this tick's teleport has been counted */
};

typedef struct slot_state {
    replica *replicas[AUDIENCE_COUNT];
    double position[3]; /* NaN if the entity's position is not finite */
    uint32_t written;
    uint32_t generation; /* of the last entity that had versions here; zero after its despawn */
    uint16_t synced[AUDIENCE_COUNT]; /* how many of its components each audience receives */
    uint8_t teleports; /* of that generation; kept without versions, as a mirror may keep it */
    bool positioned : 1;
    bool attached : 1;           /* an ancestor is its anchor */
    bool is_always_relevant : 1; /* some player may see it at any distance */
    bool in_always_relevant : 1; /* it is in that list, perhaps for an earlier entity */
} slot_state;

typedef struct located_slot {
    double position[3];
    uint32_t slot;
    uint32_t next_in_strip; /* an index in the same list, plus one */
} located_slot;

typedef struct attached_slot {
    double position[3]; /* the anchor's */
    uint32_t slot, anchor;
} attached_slot;

typedef struct relevant_slot {
    tw_entity player; /* zero for every player */
    uint32_t slot;
} relevant_slot;

typedef ARRAY(uint32_t) slot_list;

enum { STRIP_CHAINS = 64 };

typedef struct replicated_entities {
    const schema *types;
    ecs_change_log *change_log;
    spatial_index *index; /* NULL if the game has no position */
    double cell_size;     /* of the spatial index */
    double max_drift;     /* how far an entity may move in a tick without DIRTY_MOVED */
    bool bounded_views;   /* some view has a finite radius; if not, DIRTY_MOVED is not set */
    bool out_of_memory;
    uint64_t frozen_checksum; /* for assertions: not zero while the workers read this */

    ARRAY(slot_state) slots;
    ARRAY(uint8_t) dirty_flags; /* by slot; separate, because every view reads them */
    slot_list to_capture;
    slot_list always_relevant;
    uint32_t child_count; /* in the whole world */

    /* This tick's lists. */
    slot_list dirty;                     /* every slot with a dirty flag */
    slot_list to_evaluate;               /* what a view with an infinite radius must evaluate */
    ARRAY(located_slot) moved;           /* the anchors that may have crossed the edge of a view */
    ARRAY(attached_slot) attached;       /* the attached entities with DIRTY_RELEVANCY */
    ARRAY(relevant_slot) newly_relevant; /* what may now be visible at any distance */

    history versions;
    uint32_t first_in_strip[STRIP_CHAINS]; /* indices in `moved`, plus one, unless that is empty */
} replicated_entities;

/* Slot zero belongs to no entity, and is never dirty. */
static inline uint32_t slot_of(tw_entity entity)
{
    return ecs_index(entity) + 1;
}

static inline tw_entity entities_at(const replicated_entities *self, uint32_t slot)
{
    return ecs_entity_at(self->types->world, slot - 1);
}

/* The replica that a player is sent, or NULL if it has not been captured. */
static inline const replica *entities_replica(const replicated_entities *self, uint32_t slot,
                                              bool owned)
{
    return self->slots.items[slot].replicas[schema_audience(self->types, owned)];
}

/* The anchor is the topmost of the entity and its ancestors that has a position. Zero if none. */
static inline uint32_t entities_anchor(const replicated_entities *self, tw_entity entity)
{
    uint32_t anchor = 0;
    for (; entity; entity = ecs_parent(self->types->world, entity))
        if (self->slots.items[slot_of(entity)].positioned)
            anchor = slot_of(entity);
    return anchor;
}

static inline bool entities_is_anchor(const replicated_entities *self, uint32_t slot)
{
    return self->slots.items[slot].positioned && !self->slots.items[slot].attached;
}

/* Numbers the strips of the world along x, each one cell wide. `moved` is chained by strip, so a
 * view reads only the strips that it overlaps. Strips STRIP_CHAINS apart share a chain. */
static inline uint32_t entities_strip(const replicated_entities *self, double x)
{
    /* The outermost strips include everything beyond them, and the first includes NaN. */
    double strip = x / self->cell_size + 0x1p30;
    return strip > 0x1p31 ? 1U << 31 : strip > 0 ? (uint32_t)strip : 0;
}

static inline double distance_squared(const double a[3], const double b[3])
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
}

/* Starts to observe a world that has no entities yet. The caller first sets `types` and the
 * history. The struct must stay at its address for as long as the world changes. */
bool entities_observe(replicated_entities *self);
void entities_free(replicated_entities *self);

/* These three set `out_of_memory` on failure. An update captures changes and sets dirty flags. */
void entities_update(replicated_entities *self, uint64_t tick);
void entities_teleport(replicated_entities *self, tw_entity entity);

/* Captures an entity that is about to be sent, unless it has versions already. */
void entities_ensure_replica(replicated_entities *self, uint32_t slot, audience to);

#endif
