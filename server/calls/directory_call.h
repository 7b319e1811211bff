/* How the calls that concern the directory are encoded.
 *
 * A call to the service "directory" has the JSON of a request under "find". Its reply has a row for
 * each session, whose value is that session's entry; and except for a list, the name as its body.
 * A call that has "cancel" instead takes the caller's call of that id out of the match queue.
 *
 * That service keeps its tables by three operations of the store. Each has the daemon's number
 * under "daemon". Other daemons' rows count only in a fleet. Each may safely be repeated.
 *
 *     LISTINGS_WRITE  has "listings". One with an empty label is deleted.
 *     LISTINGS_READ   has "find", and replies as the directory does.
 *     MATCH_ROUND     has "added" and "removed" entries, and "now_ms". It then forms matches. The
 *                     reply has a row for each of the daemon's entries that has its result: the id
 *                     as the version, and the session as the key, which is empty if time ran out.
 */
#ifndef SERVER_CALLS_DIRECTORY_CALL_H
#define SERVER_CALLS_DIRECTORY_CALL_H

#include "server/calls/call.h"

#define DIRECTORY_SERVICE "directory"

#define LISTINGS_WRITE "write listings"
#define LISTINGS_READ "read listings"
#define MATCH_ROUND "match"

enum { DIRECTORY_MAX_LABEL = 1023 /* bytes of JSON */ };

typedef struct listing {
    const char *session, *label;
    uint64_t players, max_players;
} listing;

/* A request in the match queue. */
typedef struct match_entry {
    uint64_t id;      /* unique in its daemon */
    const char *pool; /* equal for those that may play together */
    uint64_t players, min_players;
    uint64_t seats;    /* that it stands for */
    const char *party; /* entries that have the same wait until their seats make `party_size` */
    uint64_t party_size;
    int64_t skill, skill_range; /* in thousandths */
    int64_t since_ms, deadline_ms;
} match_entry;

void listing_put(control_writer *writer, const listing *contents);
void match_entry_put(control_writer *writer, const match_entry *entry);

/* The texts last as long as `parsed`. */
listing listing_get(control_message *parsed, const msgpack_object *map);
match_entry match_entry_get(control_message *parsed, const msgpack_object *map);

#endif
