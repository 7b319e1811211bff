/* An HTTP request that the test leaves unfinished, or whose answer it reads by itself. */
#ifndef TESTS_SUPPORT_STALLED_H
#define TESTS_SUPPORT_STALLED_H

/* Sends the text to the port of "127.0.0.1:PORT", and returns the open socket. */
int stalled_request(const char *address, const char *text);

#endif
