/* One transfer, as its source's daemon sees it, and the checks that both its ends make. */
#ifndef SERVER_HOSTING_TRANSFERS_TRANSFER_H
#define SERVER_HOSTING_TRANSFERS_TRANSFER_H

#include "server/hosting/transfers/transfer_list.h"

/* For the slots to be reserved and taken. */
enum { TRANSFER_MAX_WAIT_S = 10 };

#define TRANSFER_NEWER_ROW "the store has a newer character for one of the players"

typedef enum transfer_stage {
    TRANSFER_PREPARES, /* the players play on */
    TRANSFER_DEPARTS,  /* the source has been told, which cannot be taken back */
    TRANSFER_ARRIVES,  /* the players are in no world */
} transfer_stage;

typedef struct transfer transfer;
typedef void transfer_step(transfer *self);

struct transfer {
    transfer *next;
    transfer_list *owner;
    uint64_t number;
    transfer_stage stage;
    service_call *call, *departure;
    handoff party; /* from the later of those calls */

    const char *destination;
    uint64_t destination_run; /* while it has been asked for slots */
    uint64_t daemon;          /* likewise, if it is on another */
    bool has_slots, awaits_store, awaits_daemon;
    bool is_handed_over; /* the store names the destination as the rows' holder */
    bool is_resumed;     /* from a journal: an earlier process may have handed the rows over */
    transfer_step *after_daemon;
    host_request after_tick; /* of the destination */
    error failure;           /* the first */
};

void transfer_fail(transfer *self, const char *format, ...) PRINTF_LIKE(2);

static inline bool transfer_has_failed(const transfer *self)
{
    return *self->failure.text;
}

bool transfer_is_overdue(const transfer *self);

/* Whether the session of that name, whose host may be NULL, can take a party. */
bool transfer_check_host(const session_host *host, const char *name, error *problem);

/* Writes the steps that make `holder` hold the party's rows as they are, and returns how many. */
uint32_t transfer_takeover_steps(const handoff *party, const char *holder,
                                 character_step steps[HANDOFF_MAX_PARTY]);

/* Whether a write of the party's rows, for that holder, has had its effect. */
bool transfer_holds_rows(const handoff *party, const char *holder, const character_result *result);

/* Notes such a write in the party. */
void transfer_raise_versions(handoff *party);

#endif
