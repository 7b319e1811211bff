/* The built-in components that decide who sees what. <tickwire/game.h> includes this file. Set and
 * read them like any other component. They are never sent to a client. */
#ifndef TICKWIRE_INTEREST_H
#define TICKWIRE_INTEREST_H

#include <tickwire/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On an entity that belongs to a player. The owner sees it at any distance, in any room and team,
 * with its TW_SYNC_OWNER fields. Every player's entity owns itself. */
typedef struct tw_owner {
    tw_entity player;
} tw_owner;

/* Each of these three hides an entity and its children from all players except those that it names
 * and the owner. The rule applies while the entity has the component, so a rule that names nobody
 * admits nobody. A player must pass every rule that the entity has. */
typedef struct tw_only_player {
    tw_entity player;
} tw_only_player;

typedef struct tw_only_teams {
    uint64_t teams; /* admits players whose view shares one of these bits */
} tw_only_teams;

typedef struct tw_only_room {
    uint32_t room; /* admits players whose view is in this room; views start in room zero */
} tw_only_room;

enum tw_scope {
    TW_NEARBY, /* seen within the view radius; anywhere if the entity has no position */
    TW_ALWAYS, /* seen at any distance */
    TW_HIDDEN  /* seen by nobody, not even its owner */
};

/* A value of all zeros has the same effect as not having the component. */
typedef struct tw_visibility {
    uint32_t scope;   /* enum tw_scope; it applies to the entity's children too */
    float importance; /* its share of a tight budget, from 1/16 to 16; zero means 1 */
} tw_visibility;

/* On every player's entity: what that player's client is sent. */
typedef struct tw_view {
    tw_entity focus; /* the view follows it until it is despawned; zero means the player */
    uint64_t teams;
    double x, y, z; /* the centre, for a player with no focus and no position */
    float radius;   /* zero means the session's; INFINITY means everything */
    uint32_t room;
    uint32_t bytes_per_second; /* the budget; zero means the session's */
    uint32_t reserved;
} tw_view;

TW_API extern const tw_component tw_owner_component;
TW_API extern const tw_component tw_only_player_component;
TW_API extern const tw_component tw_only_teams_component;
TW_API extern const tw_component tw_only_room_component;
TW_API extern const tw_component tw_visibility_component;
TW_API extern const tw_component tw_view_component;

#ifdef __cplusplus
}
#endif

#endif
