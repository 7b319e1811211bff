/* Timers are entities, so saves and reloads keep them. The queue is only an index of their
 * components: an entry whose timer has gone is skipped. */
#ifndef SERVER_SESSION_TIMERS_H
#define SERVER_SESSION_TIMERS_H

#include "server/session/state.h"

/* Only the world of a game that has a `timer` has this component. */
extern const tw_component tw_timer_component;

/* Once the tick rate is known. Queues the timers that a save has brought back. */
bool timers_init(session *self);

/* Makes an entity into a timer. */
void timers_attach(session *self, tw_entity entity, double seconds);

/* Calls the game for each timer that is due on this tick. */
void timers_run(session *self);

#endif
