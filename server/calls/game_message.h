/* A tw_message on its way to a session. It is a MESSAGE_GAME, whose payload is a control message
 * with the members below as its keys. The value is JSON, so the ends need not run the same code. */
#ifndef SERVER_CALLS_GAME_MESSAGE_H
#define SERVER_CALLS_GAME_MESSAGE_H

#include "server/calls/call.h"

typedef struct game_message {
    const char *sender, *topic; /* each may be empty */
    const char *kind, *value;
} game_message;

void game_message_write(control_writer *writer, const game_message *contents);

/* The texts last as long as `parsed`. It reads a call that has the same keys too. */
game_message game_message_read(control_message *parsed);

/* Never zero. Checkpoints hold it, so it cannot change. */
uint64_t topic_hash(const char *topic);

/* A session's mask has this bit for each of its topics, so the host can skip most of the sessions
 * that have not subscribed. */
static inline uint64_t topic_bit(uint64_t hash)
{
    return UINT64_C(1) << (hash >> 58);
}

#endif
