/* Gives a world's entities their saved components, by name. */
#ifndef SERVER_SAVES_RESTORE_VALUES_H
#define SERVER_SAVES_RESTORE_VALUES_H

#include "server/saves/sources.h"

/* Moves every value that has a place and fits it. A retained one fills only a place that is 0. */
bool restore_values(sources *self, error *problem);

/* False if a value did not fit its field, and the game's `migrate` has not taken it. A retained
 * value that does not fit is no error: it stays retained. */
bool restore_check_misfits(const sources *self, error *problem);

#endif
