/* What replication keeps for each entity, and the news of the tick: what changed, went, or may have
 * come into or out of someone's view. It is brought up to date once, and then only read while the
 * clients are served. An entity that nobody has seen has no versions, and is never captured. */
#ifndef SERVER_REPLICATION_ROSTER_H
#define SERVER_REPLICATION_ROSTER_H

#include "server/replication/history.h"
#include "server/spatial/host.h"

enum news {
    NEWS_CHANGED = 1,         /* shifted left by the audience that has a new version */
    NEWS_GONE = 1 << 2,       /* the entity that had this slot is despawned */
    NEWS_JUMPED = 1 << 3,     /* it, or what it follows, moved further than `creep` */
    NEWS_REVIEW = 1 << 4,     /* the rules for who sees it may have changed */
    NEWS_RESHAPED = 1 << 5,   /* the roster's own: more than its values may have changed */
    NEWS_SPREAD = 1 << 6,     /* the roster's own: its descendants have its news too */
    NEWS_TELEPORTED = 1 << 7, /* the roster's own: this tick's teleport is counted */
};

typedef struct slot {
    replica *replicas[AUDIENCE_COUNT];
    double position[3]; /* NaN if it has one that is not finite */
    uint32_t written;
    uint32_t generation; /* of the last entity that had versions here; zero once that is gone */
    uint16_t synced[AUDIENCE_COUNT]; /* how many of its components each audience receives */
    uint8_t teleports; /* of that generation; it outlasts the versions, as a mirror's count may */
    bool positioned;
    bool unbounded;        /* someone may see it from any distance */
    bool listed_unbounded; /* it is in that list, maybe from an earlier life */
} slot;

typedef struct arrival {
    double position[3];
    uint32_t slot;
    uint32_t next_in_strip; /* its place in the list, plus one */
} arrival;

typedef struct summons {
    tw_entity player; /* zero for all */
    uint32_t slot;
} summons;

typedef ARRAY(uint32_t) slot_list;

enum { ROSTER_STRIPS = 64 };

typedef struct roster {
    const schema *types;
    ecs_change_log *journal;
    spatial_index *index; /* NULL if the game has no position */
    double cell_size;     /* of that */
    double creep;         /* the most that an entity moves in a tick without being news */
    bool bounded_views;   /* without any, where an entity is makes no news */
    bool out_of_memory;

    ARRAY(slot) slots;
    ARRAY(uint8_t) news; /* by slot, and apart from them because every view reads it */
    slot_list to_capture;
    slot_list unbounded;
    uint32_t child_count; /* in the whole world */

    slot_list noted;          /* every slot with news */
    slot_list reviewed;       /* those that a view without bounds must consider */
    ARRAY(arrival) arrivals;  /* those that may have come near someone */
    ARRAY(arrival) followers; /* those reviewed that an ancestor places, each at that place */
    ARRAY(summons) summoned;  /* those that may now be seen from afar */

    history versions;
    uint32_t first_in_strip[ROSTER_STRIPS]; /* of the arrivals, if there are any; see placement.h */
} roster;

/* Slot zero is no entity's, and never has news. */
static inline uint32_t roster_slot_of(tw_entity entity)
{
    return ecs_index(entity) + 1;
}

static inline tw_entity roster_entity_in(const roster *self, uint32_t number)
{
    return ecs_entity_at(self->types->world, number - 1);
}

/* What a player is sent of the slot's entity, or NULL if that has not been captured. */
static inline const replica *roster_replica(const roster *self, uint32_t number, bool owned)
{
    return self->slots.items[number].replicas[schema_audience(self->types, owned)];
}

static inline double roster_distance_squared(const double a[3], const double b[3])
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
}

/* Starts to watch a world that has no entities yet. The roster must not move or go before it.
 * `types` and the history are set beforehand. */
bool roster_watch(roster *self);
void roster_free(roster *self);

/* Each of these sets `out_of_memory` if it must. */
void roster_update(roster *self, uint64_t tick);
void roster_teleport(roster *self, tw_entity entity);

/* Captures an entity that is about to be sent, unless it has versions already. */
void roster_require(roster *self, uint32_t number, audience to);

/* Once the news has been read. */
void roster_end_tick(roster *self);

/* Adds to a slot's news. */
void roster_note(roster *self, uint32_t number, unsigned news);

#endif
