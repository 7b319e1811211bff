/* What an entity is called where people see it, and the search for it by those words. */
#ifndef SERVER_ADMIN_LABELS_H
#define SERVER_ADMIN_LABELS_H

#include "server/session/session.h"

#include <wchar.h>

enum { LABEL_MAX_BYTES = TW_MAX_PLAYER_ID };

/* "Player" for a player. Otherwise the name of the entity's first tag, or else of its last
 * component, in the game's order. The position and built-in components count only if it has no
 * others. */
const char *label_kind(session *game, tw_entity entity);

/* The entity's name, or else its player's name or id. Empty if it has none of them. */
typedef struct label {
    char text[LABEL_MAX_BYTES + 1];
} label;

label label_own(tw_world *world, tw_entity entity);

/* Text in lower case, as far as the system's C.UTF-8 locale knows the cases. */
typedef struct folded_text {
    wchar_t text[LABEL_MAX_BYTES + 1];
} folded_text;

void label_fold(const char *text, folded_text *folded);

/* Whether the text is part of the entity's own label, its player's name, its kind or its id. */
bool label_matches(session *game, tw_entity entity, const folded_text *wanted);

#endif
