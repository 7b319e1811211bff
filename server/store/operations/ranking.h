/* Ranks in a collection. SQL counts the rows before a place by visiting each one. So the table
 * rank_ranges cuts the places into ranges of about a thousand, and keeps the size of each. A rank
 * is then the sizes of the earlier ranges, plus a count within one. */
#ifndef SERVER_STORE_OPERATIONS_RANKING_H
#define SERVER_STORE_OPERATIONS_RANKING_H

#include "server/store/database/database.h"

/* Places sort upwards by both members, so the highest score is first, and then the earliest. */
typedef struct ranking_place {
    int64_t minus_score;
    int64_t scored_at; /* the version that first had the score, so no two places are equal */
} ranking_place;

/* Call one straight after a row of `entries` has taken or left a place. */
void ranking_add(database *db, const char *collection, ranking_place place);
void ranking_remove(database *db, const char *collection, ranking_place place);

uint64_t ranking_rank(database *db, const char *collection, ranking_place place);

/* Finds the place that has a rank. False if there are too few. */
bool ranking_find(database *db, const char *collection, uint64_t rank, ranking_place *place);

/* How many rows have a score. */
uint64_t ranking_count(database *db, const char *collection);

#endif
