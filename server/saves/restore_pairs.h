/* Gives a world's entities their saved pairs, by the names of the relations. */
#ifndef SERVER_SAVES_RESTORE_PAIRS_H
#define SERVER_SAVES_RESTORE_PAIRS_H

#include "server/saves/save.h"

/* Retains the pairs of a relation that is gone, and those that an exclusive one has no room for. */
bool restore_pairs(const save *from, tw_world *world, error *problem);

#endif
