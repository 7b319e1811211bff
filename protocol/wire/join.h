/* A join request: how a session learns of a client that has passed the handshake. It travels in a
 * MESSAGE_OPEN, as a control message of the type "join" with a key for each member. */
#ifndef PROTOCOL_WIRE_JOIN_H
#define PROTOCOL_WIRE_JOIN_H

#include "protocol/transport/transport.h"
#include "protocol/wire/features.h"

#include <tickwire/schema.h>

/* What a client says of itself, for the game's `admit` to check. */
typedef struct login_details {
    char client_version[TW_MAX_NAME + 1];
    char token[TW_MAX_LOGIN_TOKEN + 1];
} login_details;

/* A hello and a join request both carry them, and leave out those that are empty. */
uint32_t login_details_entry_count(const login_details *details);
void login_details_put(control_writer *writer, const login_details *details);
bool login_details_get(const msgpack_object *map, login_details *details, error *problem);

/* Starts the id of a guest without a key, who can never log in as the same player again. */
#define JOIN_ONCE_PREFIX "guest:once:"

/* Whether a player with this id can log in again. */
static inline bool join_id_lasts(const char *id)
{
    return id[0] && strncmp(id, JOIN_ONCE_PREFIX, strlen(JOIN_ONCE_PREFIX)) != 0;
}

typedef struct join_request {
    char id[TW_MAX_PLAYER_ID + 1]; /* the same on every login; if empty, the player cannot return */
    char name[TW_MAX_NAME + 1];
    char data[TW_MAX_TICKET_DATA + 1]; /* the ticket's, as JSON; or empty */

    /* Random for each login, and kept while resuming, so that a client which a later login has
     * replaced cannot resume. */
    uint64_t login;
    bool resuming; /* accept it only if this id and login still have a player slot */

    bool verify;
    uint32_t max_packet_size; /* of an unreliable payload; at least WIRE_MIN_PACKET */
    feature_set features;     /* those that both ends have */
    login_details details;
    transport_kind transport; /* only for operators to see */

    /* For a resume that another daemon has redirected, and otherwise zero: one more than the
     * client's count of transfers. It may take its player's slot in a restored world. */
    uint32_t next_transfer;
} join_request;

/* Appends a MESSAGE_OPEN. False when memory runs out. */
bool join_write(message_batch *inbox, uint32_t connection, uint64_t time_us,
                const join_request *request);

bool join_read(const message *open, join_request *request, error *problem);

#endif
