/* Clients of the web port that misbehave, each in one way, against the test's own daemon. */
#ifndef TESTS_LIMITS_BAD_WEBSOCKETS_H
#define TESTS_LIMITS_BAD_WEBSOCKETS_H

#include <stdbool.h>

/* Of the daemon's web port, as "127.0.0.1:PORT". */
void bad_websockets_begin(const char *address);

/* Each misbehaves once more, and reconnects if it has been disconnected. */
void bad_websockets_step(void);

/* Whether each has been disconnected with the right reason. */
bool bad_websockets_were_told(void);

void bad_websockets_end(void);

#endif
