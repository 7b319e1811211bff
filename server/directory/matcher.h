/* Forms matches among the parties of one pool: those that want equal settings and sizes.
 *
 * The party that has waited longest chooses first, and takes those nearest to it in skill. Parties
 * are never split, and no two in a match are further apart in skill than either accepts. */
#ifndef SERVER_DIRECTORY_MATCHER_H
#define SERVER_DIRECTORY_MATCHER_H

#include <stdbool.h>
#include <stdint.h>

/* A party's range grows by its first width in this time. */
enum { MATCHER_WIDENING_MS = 5000 };

typedef struct match_party {
    uint32_t size;
    double skill, skill_range;
    int64_t since_ms, deadline_ms; /* after which `min_players` are enough for it */
    uint32_t match;                /* the result: from 1, or zero for none */
} match_party;

typedef struct match_rules {
    uint32_t players, min_players; /* up to FIND_MAX_PLAYERS */
    int64_t now_ms;
} match_rules;

double matcher_range(const match_party *party, int64_t now_ms);

/* Sets each party's `match`, which must be zero. False when memory runs out. */
bool matcher_run(match_party *parties, uint32_t count, const match_rules *rules);

#endif
