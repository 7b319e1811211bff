/* When a session's ticks are due. Deadlines are absolute, so lateness never adds up. */
#ifndef SERVER_HOSTING_HOST_PACER_H
#define SERVER_HOSTING_HOST_PACER_H

#include <stdint.h>

enum {
    PACER_MAX_CATCH_UP = 5, /* ticks that may be overdue; time beyond them is dropped */
    PACER_PHASES = 8,       /* few, so that many sessions share each wake-up */
};

typedef struct pacer {
    uint64_t origin_us;
    uint64_t next; /* the next deadline's number, counted from the origin */
    uint32_t tick_rate;
} pacer;

/* The first deadline is within a tick of now. Pacers with consecutive serials are spread over the
 * tick, whenever they were started. */
pacer pacer_start(uint32_t tick_rate, uint32_t serial, uint64_t now_us);

uint64_t pacer_deadline_us(const pacer *self);

/* Moves on after a tick, and returns how many deadlines it dropped. */
uint64_t pacer_advance(pacer *self, uint64_t now_us);

#endif
