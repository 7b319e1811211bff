/* The ticket of a redirect: what one daemon knows of a client, encrypted for another. The two may
 * be of different versions, so its contents are a control message. */
#ifndef SERVER_CONNECTION_REDIRECT_TICKET_H
#define SERVER_CONNECTION_REDIRECT_TICKET_H

#include "protocol/wire/redirect.h"
#include "server/connection/auth.h"

/* Fills in the ticket and its key, for the daemon that has `ticket_key`. */
bool redirect_ticket_issue(const admission *request, int64_t unix_s,
                           const uint8_t ticket_key[REDIRECT_KEY_BYTES], redirect *issued);

/* False unless it was issued under this key, and is unaltered. It may have expired. */
bool redirect_ticket_read(const credential *presented, const uint8_t ticket_key[REDIRECT_KEY_BYTES],
                          auth_attempt *attempt);

#endif
