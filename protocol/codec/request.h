/* Requests and their answers travel among the events, and so arrive once and in order too. Where an
 * event is an array, each of these is a map:
 *
 *     {"request": N, "event": event}
 *     {"request": N, "tick": T, and at most one of "event", "refused" and "unanswered"}
 */
#ifndef PROTOCOL_CODEC_REQUEST_H
#define PROTOCOL_CODEC_REQUEST_H

#include "protocol/wire/control.h"

typedef enum answer_kind { ANSWER_GIVEN, ANSWER_REFUSED, ANSWER_MISSING } answer_kind;

typedef struct answer {
    uint32_t request; /* the client's number for it, which is not zero */
    answer_kind kind;
    uint64_t tick;
    error reason; /* unless it was given; printable */
} answer;

/* Each replaces the writer's contents. `encoded` is from event_put, and for an answer optional. */
void request_put(control_writer *writer, uint32_t number, const control_writer *encoded);
void answer_put(control_writer *writer, const answer *self, const control_writer *encoded);

/* Each takes an item of an "events" message, and points `inner` at its event. An item that is only
 * an event gives the number zero. An answer may have no event. False if the item is malformed. */
bool request_get(const msgpack_object *item, uint32_t *number, const msgpack_object **inner);
bool answer_get(const msgpack_object *item, answer *self, const msgpack_object **inner);

#endif
