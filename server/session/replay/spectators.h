/* Clients that watch a replay. Each is sent what one recorded player saw, and changes nothing.
 *
 * They are served on a clock of their own, which advances by one tick with each session_show. So a
 * replay that is paused or fast looks to them like a world that stands still or moves quickly. */
#ifndef SERVER_SESSION_REPLAY_SPECTATORS_H
#define SERVER_SESSION_REPLAY_SPECTATORS_H

#include "protocol/codec/event_queue.h"
#include "server/session/session.h"

typedef struct spectator {
    subscription subscription; /* its player is zero until it is welcomed to this session */
    subscriber *subscriber;    /* once it is ready */
    event_queue outgoing;
    uint64_t events_received;
    char name[TW_MAX_NAME + 1]; /* it follows the player with this name or id, if there is one */
    bool has_its_choice;
} spectator;

/* The zero value has none. They outlive a session, so that a replay can be restarted under them. */
typedef struct spectator_list {
    ARRAY(spectator) all;
    uint64_t epochs;
    uint64_t tick; /* the last on their clock */
} spectator_list;

/* For a session that is replaying: reads the spectators' messages, brings every player's view up to
 * date, and appends to the outbox. The messages are as for session_tick. False when memory runs
 * out. */
bool session_show(session *self, spectator_list *spectators, uint64_t now_us,
                  const message_batch *inbox, message_batch *outbox);

/* When their session is destroyed. The next one welcomes them again. */
void spectators_detach(spectator_list *self);
void spectators_free(spectator_list *self);

/* For events.c: an event, in its untrimmed form, that was for this player. */
void spectators_forward(session *self, tw_entity player, const uint8_t *encoded, size_t size);

#endif
