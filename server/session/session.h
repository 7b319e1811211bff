/* One running game. A session has no socket and no clock: letters and the time come in, and
 * letters go out. Any thread may run it, one at a time. */
#ifndef SERVER_SESSION_SESSION_H
#define SERVER_SESSION_SESSION_H

#include "protocol/base/error.h"
#include "protocol/wire/mailbag.h"

#include <tickwire/game.h>

typedef struct session session;
struct executor;

typedef enum session_log_level { SESSION_INFO, SESSION_WARNING } session_log_level;

typedef struct session_config {
    const tw_game *game;         /* as the library exports it; must outlive the session */
    const char *const *settings; /* "key=value", ended by NULL; copied; optional */
    uint64_t seed;
    uint32_t max_players;            /* a cap on the game's own; zero for none */
    const struct executor *executor; /* optional */

    /* The line may hold any bytes that a game or a player chose. Optional. */
    void (*log)(void *context, session_log_level level, const char *line);
    /* Times the parts of a tick for the statistics, and decides nothing. Optional. */
    uint64_t (*stopwatch_ns)(void *context);
    void *context;
} session_config;

/* The payload of a LETTER_OPEN: a client that has passed the handshake. */
typedef struct session_join {
    char name[TW_MAX_NAME + 1];
    uint32_t max_packet_size; /* of an unreliable payload; at least WIRE_MIN_PACKET */
    bool verify;
} session_join;

typedef struct session_stats {
    uint64_t tick;
    uint32_t tick_rate;
    uint32_t players;
    uint64_t game_ns;        /* in all, in joins, leaves, inputs and systems */
    uint64_t replication_ns; /* in all, in acknowledgements and all that follows the systems */
} session_stats;

/* Runs the game's `setup` and `start`. NULL if the game or its settings are wrong. */
session *session_create(const session_config *config, error *problem);
void session_destroy(session *self);

/* Reads the inbox, runs one tick and appends to the outbox. False if the session cannot go on.
 *
 * In: OPEN, then RELIABLE and UNRELIABLE stamped with their arrival, then CLOSE. Letters for a
 * connection that the session does not know, or has closed, are ignored.
 * Out: RELIABLE, UNRELIABLE, and CLOSE with the reason to give the client: the session is full, or
 * the client sent nonsense or stalled. Nothing follows a CLOSE. */
bool session_tick(session *self, uint64_t now_us, const mailbag *inbox, mailbag *outbox,
                  error *problem);

session_stats session_statistics(const session *self);
tw_world *session_world(session *self);

/* Snapshot bytes so far: all that went to one player, and one component's values to all. */
uint64_t session_bytes_to(const session *self, tw_entity player);
uint64_t session_bytes_of(const session *self, const char *component);

#endif
