/* The items that steps are made of. Each is a kind, a size and a payload. A step starts with a
 * TICK or an EDIT, and ends with its HASHES. */
#ifndef SERVER_SESSION_REPLAY_STEPS_H
#define SERVER_SESSION_REPLAY_STEPS_H

#include "server/session/replay/replay.h"

/* The numbers are part of the format. */
typedef enum item_kind {
    ITEM_TICK = 1,
    ITEM_EDIT,
    ITEM_HASHES,
    ITEM_MESSAGE,
    ITEM_INPUTS,
    ITEM_LINK, /* a player's link statistics, as the game sees them during this step */

    /* Observations: results that a replay cannot work out. It takes those of a kind in order,
     * at the place in the code that recorded them. */
    ITEM_FIRST_OBSERVATION = 16,
    ITEM_BAD_PACKET = ITEM_FIRST_OBSERVATION,
    ITEM_LINK_FAILURE,
    ITEM_VIEWERS,
    ITEM_RECEIPT,
    ITEM_VERDICT,
    ITEM_NUMBER, /* see session_observe */
    ITEM_KINDS
} item_kind;

typedef struct step_item {
    item_kind kind;
    byte_reader payload;
} step_item;

/* The zero value neither records nor replays. */
typedef struct step_log {
    session_record *record; /* optional; a replay adds nothing to it */
    bool is_replaying;
    bool is_in_step;  /* which is being recorded or replayed */
    uint64_t count;   /* of the steps that were recorded or replayed */
    byte_writer item; /* the payload that is being written; its failure is the log's */

    /* Of the step that is being replayed. */
    byte_reader inputs, observations[ITEM_KINDS - ITEM_FIRST_OBSERVATION];
    byte_array secrets;
} step_log;

static inline bool steps_are_recorded(const step_log *self)
{
    return self->record && !self->is_replaying;
}

/* Whether the session must do nothing that a replay would not. */
static inline bool steps_are_exact(const step_log *self)
{
    return self->record || self->is_replaying;
}

void steps_free(step_log *self);

/* Only while they are recorded. Write the payload between the two calls. */
byte_writer *steps_begin_item(step_log *self);
void steps_end_item(step_log *self, item_kind kind);

/* False at the end, or if the item is malformed, which fails the reader. */
bool steps_next_item(byte_reader *steps, step_item *item);

/* An observation starts with a number that says whom it is about. Taking one fails unless it is the
 * next of its kind, as it does whenever the session is not replaying. */
byte_writer *steps_begin_observation(step_log *self, uint64_t subject);
bool steps_take_observation(step_log *self, item_kind kind, uint64_t subject, byte_reader *payload);

/* For an observation that is one number: records the actual one, or replaces it in a replay. */
uint64_t steps_observe(step_log *self, item_kind kind, uint64_t subject, uint64_t actual);

/* Writes the payload of a MESSAGE_OPEN as a block. Its token goes to the secrets, and a placeholder
 * takes its place. */
void steps_put_request(byte_writer *writer, byte_array *secrets, join_request request);

/* Puts the token back, if the log was given its secret. */
void steps_reveal_token(const step_log *self, join_request *request);
bool steps_token_is_hidden(const step_log *self, const char *token);

#endif
