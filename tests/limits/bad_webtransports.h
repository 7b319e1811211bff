/* WebTransport clients that misbehave, each in one way, against the test's own daemon. */
#ifndef TESTS_LIMITS_BAD_WEBTRANSPORTS_H
#define TESTS_LIMITS_BAD_WEBTRANSPORTS_H

#include <stdbool.h>

/* As in bad_websockets.h. */
void bad_webtransports_begin(const char *address);
void bad_webtransports_step(void);
bool bad_webtransports_were_told(void);
void bad_webtransports_end(void);

#endif
