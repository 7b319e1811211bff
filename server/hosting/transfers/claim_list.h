/* Keeps each character in one session. A login claims its row; if another session holds it, that
 * session is asked to release it first.
 *
 * This rests on one invariant. By the time that the loop's thread sees a row name its holder, the
 * message that gives the holder its copy is in the holder's inbox. So a request to release comes
 * after it, and the answer that the copy is gone is final. */
#ifndef SERVER_HOSTING_TRANSFERS_CLAIM_LIST_H
#define SERVER_HOSTING_TRANSFERS_CLAIM_LIST_H

#include "server/hosting/host/host_table.h"

/* Those that wait for a holder. Set the manager, and leave the rest zero. */
typedef struct claim_list {
    session_manager *manager;
    struct claim *first;
} claim_list;

/* Each takes one kind of handoff, and finishes its call. */
void claim_list_start(claim_list *self, service_call *call, const handoff *contents);
void claim_list_released(claim_list *self, service_call *call, const handoff *contents);
void claim_list_check(claim_list *self, service_call *call, const handoff *contents);
void claim_list_write(claim_list *self, service_call *call, const handoff *contents);

/* Call it often while there is a `first`, and once more when the queue has been closed. */
void claim_list_poll(claim_list *self);

/* Listens for NOTICE_RELEASE_CHARACTER. The context is the list. */
void claim_list_on_notice(void *context, const char *text);

#endif
