/* How a call on the store's table of characters is encoded. A row has a player's id, a version, the
 * session that holds the character or "", and its JSON. A copy of a character in a world is valid
 * only while it has the row's version.
 *
 * The operation is "read characters" or "write characters". It has "transactions", each an array of
 * steps. One that has a step whose condition fails changes nothing, and does not stop the next. The
 * reply has a tw_row for each step, but may end after any transaction if it has grown large.
 * With "guest_days", a write may delete the rows of guests who have been absent for longer. */
#ifndef SERVER_CALLS_CHARACTER_CALL_H
#define SERVER_CALLS_CHARACTER_CALL_H

#include "server/calls/call.h"

#define CHARACTERS_READ "read characters"
#define CHARACTERS_WRITE "write characters"

/* The numbers are part of the encoding. A row that does not exist has version zero. */
typedef enum character_action {
    CHARACTER_CHECK, /* gives no data */
    CHARACTER_GET,
    CHARACTER_CLAIM,      /* raises the version, if it is `if_version` or there is no holder */
    CHARACTER_SET_DATA,   /* sets the data, if the version is `if_version` */
    CHARACTER_SET_HOLDER, /* the same, and sets the holder and raises the version */
    CHARACTER_KEEP,       /* sets the data of one that stays in a world, and so must not expire */
} character_action;

typedef struct character_step {
    character_action action;
    const char *id;
    uint64_t if_version;
    const char *holder;
    const char *data; /* if it is empty or NULL, the row keeps its own */
} character_step;

/* A row as its step left it. */
typedef struct character_row {
    bool was_changed;
    uint64_t version;
    const char *holder, *data;
    bool is_elsewhere; /* for a claim: its holder is on another daemon, which has been told */
} character_row;

void character_step_put(control_writer *writer, const character_step *step);

/* Its texts last as long as `parsed`. */
character_step character_step_get(control_message *parsed, const msgpack_object *map);

static inline tw_row character_row_to_reply(const character_row *row)
{
    return (tw_row){ row->holder, row->data, row->version, .score = row->was_changed,
                     .rank = row->is_elsewhere };
}

static inline character_row character_row_from_reply(const tw_row *row)
{
    return (character_row){ row->score != 0, row->version, row->key, row->value, row->rank != 0 };
}

#endif
