/* The source's steps of a transfer in a fleet, whose destination may be on another daemon.
 * arrival_list.h is the other side. */
#ifndef SERVER_HOSTING_TRANSFERS_REMOTE_TRANSFER_H
#define SERVER_HOSTING_TRANSFERS_REMOTE_TRANSFER_H

#include "server/hosting/transfers/transfer.h"

/* Each step ends by calling `next`, perhaps at once. The transfer `awaits_daemon` until then. */

/* Sets the transfer's `daemon`, and reserves slots there. It stays zero if the session is on this
 * daemon, and then none are reserved. */
void remote_transfer_reserve(transfer *self, transfer_step *next);

/* For a party whose rows have been handed over. If the transfer has failed afterwards, the players
 * are the source's again. Otherwise their clients have been sent on. */
void remote_transfer_arrive(transfer *self, transfer_step *next);

/* The same for a transfer that has failed since the rows were handed over. Any daemon may have
 * claimed them meanwhile, so the party must wait to hear that it has them back. */
void remote_transfer_take_back(transfer *self, transfer_step *next);

void remote_transfer_cancel(transfer *self);

#endif
