/* Changes to a session from outside, between ticks. Each is a step, so a replay makes it too. */
#ifndef SERVER_SESSION_REPLAY_EDITS_H
#define SERVER_SESSION_REPLAY_EDITS_H

#include "common/base/bytes.h"
#include "server/session/session.h"

/* The numbers are part of the format. */
typedef enum edit_kind {
    EDIT_SPAWN,
    EDIT_CHANGE,
    EDIT_DESPAWN,
    EDIT_KICK,
    EDIT_EVENT,   /* one of the game's `client_events`, from no player */
    EDIT_MESSAGE, /* one of its `messages`, from the backend */
    EDIT_RESTART, /* see session_go_live */
} edit_kind;

typedef struct edit {
    edit_kind kind;
    tw_entity entity; /* a spawn stores the new one here */
    const char *text; /* the entity's name, or the reason for a kick; optional */

    /* Ended by a part without a component. In a change, a NULL value removes the component. An
     * event or a message is the first part. */
    tw_part parts[TW_MAX_PARTS + 1];
    bool has_name, has_parent; /* with no text or no parent, these remove the old one */
    tw_entity parent;
    uint64_t run; /* for a restart */
} edit;

/* False if the world refuses it, or if the session is replaying. Changes use the public API, so
 * observers and clients see them like the game's own. */
bool session_edit(session *self, edit *change, error *problem);

/* For session_replay: runs an ITEM_EDIT. False if it is malformed, or does not suit the game. */
bool edits_replay(session *self, byte_reader item, error *problem);

#endif
