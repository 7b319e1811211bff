/* Gives the heap's free pages back to the system. Otherwise glibc keeps, for each thread, the most
 * that the thread has ever used, and sessions and saves take turns on all of them. */
#ifndef SERVER_DAEMON_HEAP_H
#define SERVER_DAEMON_HEAP_H

#include <uv.h>

/* Once a minute, on libuv's pool. The timer never keeps the loop running. */
void heap_start_trimming(uv_loop_t *loop);

#endif
