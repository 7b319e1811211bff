/* Reads a request to find a session: the JSON of a client's `find`, or of a game's tw_find.
 * docs/directory.md describes it. */
#ifndef SERVER_DIRECTORY_FIND_REQUEST_H
#define SERVER_DIRECTORY_FIND_REQUEST_H

#include "server/json/document.h"

#include <tickwire/schema.h>

enum {
    FIND_MAX_BYTES = 1023,
    FIND_MAX_SETTINGS = 32,
    FIND_MAX_LIMIT = 200,
    FIND_MAX_PLAYERS = 256
};

typedef enum find_kind {
    FIND_LIST,
    FIND_SESSION,
    FIND_CODE,
    FIND_CREATE,
    FIND_MATCH,
    FIND_KINDS
} find_kind;

/* Only the members that its kind uses are set. It owns all that it points to. */
typedef struct find_request {
    find_kind kind;
    json_t *root;
    char session[TW_MAX_NAME + 1]; /* for a code too */

    json_t *filter;
    const char *after;
    uint32_t seats, limit;

    char *settings[FIND_MAX_SETTINGS + 1]; /* "key=value", sorted, and ended by NULL */

    const char *party; /* may be empty */
    uint32_t players, min_players, party_size;
    double wait_seconds, skill, skill_range;
} find_request;

/* Only a request that was read needs freeing. The problem is printable, and has a tw_cause. */
bool find_request_read(find_request *self, const char *json, error *problem);
void find_request_free(find_request *self);

/* Whether each of its settings is in the list, which is optional, as "key=value" or as a bare key.
 */
bool find_request_check_settings(const find_request *self, const char *const *allowed,
                                 error *refusal);

#endif
