/* A post carries a tw_message to a session: a MESSAGE_POST, whose payload is a control message with
 * the members below as its keys. The value is JSON, so the two ends need not run the same code. */
#ifndef SERVER_CALLS_POST_H
#define SERVER_CALLS_POST_H

#include "server/calls/call.h"

typedef struct post {
    const char *sender, *topic; /* each may be empty */
    const char *kind, *value;
} post;

void post_write(control_writer *writer, const post *contents);

/* The texts last as long as `parsed`. It reads a call that has the same keys too. */
post post_read(control_message *parsed);

/* Never zero. */
uint64_t topic_hash(const char *topic);

/* A session's mask has this bit for each of its topics, so the host can skip most of the sessions
 * that have not subscribed. */
static inline uint64_t topic_bit(uint64_t hash)
{
    return UINT64_C(1) << (hash >> 58);
}

#endif
