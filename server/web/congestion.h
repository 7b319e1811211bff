/* Notices that a WebSocket's reader has fallen behind, wherever the bytes wait: in a proxy, in the
 * network, or in the reader's own kernel. A ping waits in the same queue, so its pong is late. */
#ifndef SERVER_WEB_CONGESTION_H
#define SERVER_WEB_CONGESTION_H

#include <stdbool.h>
#include <stdint.h>

enum {
    CONGESTION_PING_INTERVAL_US = 250000,
    CONGESTION_MAX_DELAY_US = 500000, /* beyond the shortest round trip */
};

/* Starts as zero. One ping is under way at a time. */
typedef struct congestion {
    uint32_t pings, pongs;
    uint64_t pinged_us;
    uint64_t min_round_trip_us;
} congestion;

/* If this is true, send a ping that holds the number `pings`. */
bool congestion_start_ping(congestion *self, uint64_t now_us);

/* Ignores any number but that of the ping under way. */
void congestion_note_pong(congestion *self, uint32_t number, uint64_t now_us);

bool congestion_is_behind(const congestion *self, uint64_t now_us);

#endif
