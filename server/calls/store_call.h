/* How a call to the store is encoded. It has an "operation", and that operation's own keys. The
 * operations "read" and "write" have "steps", each a map of the members of a tw_store_step. */
#ifndef SERVER_CALLS_STORE_CALL_H
#define SERVER_CALLS_STORE_CALL_H

#include "server/calls/call.h"

#define STORE_SERVICE "store"

static inline bool store_action_writes(uint64_t action)
{
    return action >= TW_STORE_PUT && action <= TW_STORE_BEST_SCORE;
}

static inline bool store_action_pages(uint64_t action)
{
    return action == TW_STORE_LIST || action == TW_STORE_TOP;
}

/* Copies a game's step, of any version, and checks it for misuse. */
bool store_step_accept(tw_store_step *step, const void *given, size_t size, error *problem);

/* Writes the STORE_STEPS_KEYS entries that follow call_begin. */
enum { STORE_STEPS_KEYS = 2 };
void store_call_put_steps(control_writer *writer, const tw_store_step *steps, uint32_t count);

/* Its texts last as long as `parsed`. Only `value` can be NULL. */
tw_store_step store_call_get_step(control_message *parsed, const msgpack_object *map);

#endif
