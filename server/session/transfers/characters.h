/* Lasting characters. A player's entity is a copy of a row in the store, and carries that row's
 * version. This file writes copies to their rows; server/hosting/transfers/claim_list.h has the
 * other side.
 */
#ifndef SERVER_SESSION_TRANSFERS_CHARACTERS_H
#define SERVER_SESSION_TRANSFERS_CHARACTERS_H

#include "server/calls/handoff.h"
#include "server/session/state.h"

/* Only the world of a game that has a `character` has this component. A player lacks it if it is
 * from a time when the game had none. Journals hold its hash, so its fields cannot change. */
typedef struct tw_character {
    uint64_t version;
} tw_character;

extern const tw_component tw_character_component;

/* Once the world exists. False if the game's list is wrong. */
bool characters_init(session *self, error *problem);

/* Whether a player with this id has a row. */
bool characters_last(const session *self, const char *id);

/* Zero for a copy that has none, or for no player. */
uint64_t characters_version(const session *self, tw_entity player);

/* The player's identity and character. Its texts last until handoff_player_free. */
handoff_player characters_capture(session *self, tw_entity player);
void handoff_player_free(handoff_player *captured);

/* Writes the character, if it lasts. The kind is HANDOFF_AUTOSAVE, _KEEP or _LEFT. */
void characters_write(session *self, tw_entity player, handoff_kind kind);

/* For the observer of tw_player, while the player still has its components and children. */
void characters_on_player_removed(session *self, tw_entity player);

/* Once a tick. Each player's turn comes once a minute. */
void characters_autosave_due(session *self);

/* For a session that will not tick again. Only the first call has an effect. */
void characters_write_all(session *self, handoff_kind kind);

/* For a world from the disk: asks the host which of its copies are still valid. */
void characters_check_restored(session *self);

#endif
