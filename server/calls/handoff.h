/* Handoffs: what a session and its host tell each other, to move players and their characters.
 *
 * Out of a session a handoff is a call to the service "characters", which asks for no reply. Only
 * HANDOFF_TRANSFER is a call of the game's, to the service "transfers". Into a session a handoff is
 * a MESSAGE_HANDOFF. Each is a control message whose keys are the members below.
 *
 *     source         host          destination
 *     TRANSFER  -->        RESERVE  -->
 *                          <--  RESERVED
 *          <--  DEPART
 *     DEPARTED  -->        ARRIVE  -->          or CANCEL, and ARRIVE to the source
 *          <--  SETTLED
 */
#ifndef SERVER_CALLS_HANDOFF_H
#define SERVER_CALLS_HANDOFF_H

#include "protocol/wire/features.h"
#include "server/calls/call.h"

#define CHARACTER_SERVICE "characters"
#define TRANSFER_SERVICE "transfers"

enum { HANDOFF_MAX_PARTY = 256, HANDOFF_MAX_CHARACTER = 1 << 20 /* bytes of JSON */ };

/* The numbers are part of the encoding. */
typedef enum handoff_kind {
    /* From a session. */
    HANDOFF_TRANSFER,   /* to `session`, with the characters as they are now */
    HANDOFF_RESERVED,   /* the slots are reserved, unless there is an `error` */
    HANDOFF_DEPARTED,   /* the players have left for `session`, unless there is an `error` */
    HANDOFF_CLAIM,      /* a login waits for this character */
    HANDOFF_CHECK,      /* are these restored copies still valid? */
    HANDOFF_AUTOSAVE,   /* write this character, which stays; a failure does not matter */
    HANDOFF_KEEP,       /* the same, until it succeeds */
    HANDOFF_LEFT,       /* write this character, which has left the world */
    HANDOFF_RELEASED,   /* this version of the character is not in the world */
    HANDOFF_LOGGED_OUT, /* a login that had arrived by a transfer is over */

    /* To a session. */
    HANDOFF_RESERVE,
    HANDOFF_CANCEL,
    HANDOFF_DEPART,
    HANDOFF_ARRIVE,  /* from `session` */
    HANDOFF_SETTLED, /* those who departed are now in `session` */
    HANDOFF_CLAIMED, /* with the character, or an `error` */
    HANDOFF_CHECKED, /* with each row's version, or zero if there is no row */
    HANDOFF_RELEASE, /* another login wants this version of the character */

    /* From the source of a transfer, and then to `session`: the client quit on the way. */
    HANDOFF_QUIT,
    HANDOFF_KINDS
} handoff_kind;

/* A player, as far as the kind of handoff needs one. A text that is NULL is read as empty. */
typedef struct handoff_player {
    const char *id, *name, *data; /* as in tw_player */
    tw_entity entity;             /* in the source */

    const char *character; /* JSON */
    uint64_t version;      /* of the character's row; zero if it has none yet */
    uint64_t has_row;      /* not zero if the character lasts */

    uint64_t login; /* zero if it is offline */
    uint64_t transfers;
    uint64_t is_connected, connection, transport, max_packet_size, verify;
    feature_set features;
} handoff_player;

typedef struct handoff {
    handoff_kind kind;
    uint64_t transfer; /* the number that the host gave it */
    const char *session, *error;
    handoff_player *players;
    uint32_t count;
} handoff;

/* Writes the entries that follow call_begin or control_begin. */
enum { HANDOFF_KEYS = 5 };
void handoff_write(control_writer *writer, const handoff *contents);

/* What it points to lasts as long as `parsed`. False if it is malformed or memory runs out. */
bool handoff_read(control_message *parsed, handoff *contents);

#endif
