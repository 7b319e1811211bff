/* The built-in components that decide who sees what. <tickwire/game.h> includes this file.
 * They are set and read like any other component, and none of them reaches a client. */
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

enum tw_scope {
    TW_NEARBY, /* seen within the view radius; anywhere if the entity has no position */
    TW_ALWAYS, /* seen at any distance */
    TW_HIDDEN  /* seen by nobody, not even its owner */
};

/* Narrows or widens who sees an entity and its children. Every rule that is set must hold. */
typedef struct tw_visibility {
    tw_entity player; /* only this player */
    uint64_t teams;   /* only players whose view shares one of these bits */
    uint32_t room;    /* only players whose view is in this room */
    uint32_t scope;   /* enum tw_scope */
    float importance; /* its share of a tight budget, from 1/16 to 16; zero means 1 */
    uint32_t reserved;
} tw_visibility;

/* On every player's entity: what that player's client is sent. */
typedef struct tw_view {
    tw_entity focus; /* the view follows it, and stays put if it goes; zero means the player */
    uint64_t teams;
    double x, y, z; /* the centre, for a player with no focus and no position */
    float radius;   /* zero means the session's; INFINITY means everything */
    uint32_t room;
    uint32_t bytes_per_second; /* the budget; zero means the session's */
    uint32_t reserved;
} tw_view;

TW_API extern const tw_component tw_owner_component;
TW_API extern const tw_component tw_visibility_component;
TW_API extern const tw_component tw_view_component;

#ifdef __cplusplus
}
#endif

#endif
