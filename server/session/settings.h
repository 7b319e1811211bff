/* The values of a game's settings: what the host gave, or else the game's defaults. */
#ifndef SERVER_SESSION_SETTINGS_H
#define SERVER_SESSION_SETTINGS_H

#include "common/base/array.h"
#include "common/base/error.h"

enum { SETTINGS_MAX_LENGTH = 4096 }; /* of one "key=value" */

typedef struct settings {
    ARRAY(char *) pairs;
} settings;

/* Both lists hold "key=value", end with NULL and are optional. The caller frees the settings,
 * whether this fails or not. */
bool settings_init(settings *self, const char *const *declared, const char *const *given,
                   error *problem);
/* Whether each of a game's `client_settings` is one that it declares. The list is optional. */
bool settings_check_declared(const settings *self, const char *const *listed, error *problem);

void settings_free(settings *self);

/* Takes "key=value" if the game declares the key. False when memory runs out. */
bool settings_override(settings *self, const char *pair);

/* NULL if the game declares no such key. */
const char *settings_get(const settings *self, const char *key);

#endif
