/* The hashes that end each step: one for each part of the session's state, written only when it
 * changes. The parts are those of the world's digest, then the players and the events.
 * A checkpoint lists them, and so gives the numbers by which its steps name them. */
#ifndef SERVER_SESSION_REPLAY_HASHES_H
#define SERVER_SESSION_REPLAY_HASHES_H

#include "server/ecs/digest.h"
#include "server/session/replay/replay.h"

/* A part of the session that is being replayed, whose code may have had other parts. */
typedef struct recorded_part {
    uint32_t kind;
    char name[TW_MAX_NAME + 1];
    uint32_t hash;
    uint32_t part; /* the same one in this session, or `count` if it has none */
} recorded_part;

/* The zero value is closed. */
typedef struct state_hashes {
    ecs_digest *digest;
    uint32_t count;
    uint32_t *current, *written; /* by part, and one more for those that it lacks */
    uint32_t events;             /* of those that the game has sent so far */
    ARRAY(recorded_part) recorded;
} state_hashes;

/* Between steps; it may be open already. False when memory runs out. */
bool hashes_open(session *self);
void hashes_close(state_hashes *self);

/* As the game sends an event or an answer. `address` says whom it is for. */
void hashes_add_event(state_hashes *self, uint64_t address, const control_writer *encoded);

/* For a checkpoint: the parts, and their hashes as of the last step. */
void hashes_write_parts(session *self, byte_writer *writer);
void hashes_read_parts(session *self, byte_reader *reader);

/* Each ends a step. The second is given its ITEM_HASHES. */
void hashes_record(session *self);
replay_status hashes_compare(session *self, byte_reader item, error *problem);

#endif
