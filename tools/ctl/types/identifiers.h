/* Turns a game's names into distinct identifiers that a language accepts. */
#ifndef TOOLS_CTL_TYPES_IDENTIFIERS_H
#define TOOLS_CTL_TYPES_IDENTIFIERS_H

#include <jansson.h>
#include <stdbool.h>

/* Has room for two names of TW_MAX_NAME bytes, with a prefix and a suffix. */
typedef struct identifier {
    char text[160];
} identifier;

/* How a language spells one kind of identifier. Either function may be NULL. */
typedef struct naming {
    identifier (*spell)(const char *name);
    bool (*is_reserved)(const char *spelling);
} naming;

/* "ready_tick" becomes "ReadyTick". Takes any text, and keeps only its ASCII letters and digits. */
identifier identifier_in_pascal_case(const char *name);

/* Whether the name is one of `words`, which are separated by spaces. */
bool identifier_is_among(const char *name, const char *words);

/* Whether the name is an identifier as it is. Such names should be claimed first. */
bool identifier_is_plain(const naming *rules, const char *name);

/* Spells the name, and adds it to `scope`, a JSON object. If it is reserved or taken, it gets the
 * first free suffix among "_", "_2", "_3" and so on. False when memory runs out. */
bool identifier_claim(json_t *scope, const naming *rules, const char *name, identifier *claimed);

#endif
