/* A character as JSON: a player's components that the game lists, and those of its descendants.
 *
 *     { "version": 3, "entities": [ { "components": { "Purse": { "gold": 5 } } },
 *                                   { "parent": 1, "timer": 2.5, "components": { ... } } ] }
 *
 * The version is the game's. Entities are numbered from 1, which is the player, and a parent comes
 * before its children. An entity field holds such a number, or null. A timer has its seconds left.
 */
#ifndef SERVER_SESSION_TRANSFERS_CHARACTER_JSON_H
#define SERVER_SESSION_TRANSFERS_CHARACTER_JSON_H

#include "server/session/state.h"

/* The caller frees it. NULL when memory runs out. */
char *character_json_write(session *self, tw_entity player);

/* Gives the player the character, or with no player only checks that it would fit the game's code.
 * After a check has passed, this fails only if the world is full or memory runs out. */
bool character_json_read(session *self, const char *text, tw_entity player, error *problem);

#endif
