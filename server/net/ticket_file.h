/* The file of used tickets in the state directory: a series of changes to the set, each with a
 * checksum. These functions wait for the disk. */
#ifndef SERVER_NET_TICKET_FILE_H
#define SERVER_NET_TICKET_FILE_H

#include "server/connection/used_tickets.h"

/* Replays the file, if there is one. Records that are damaged or cut short are counted and
 * skipped. */
bool ticket_file_read(int directory, used_tickets *set, int64_t unix_s, uint32_t *damaged,
                      error *problem);

/* After a crash at any moment, the old file or the whole new one is there. */
bool ticket_file_replace(int directory, const used_ticket_list *all, error *problem);

/* The file must end with a whole record, so after a crash or a failure replace it first. */
bool ticket_file_append(int directory, const used_ticket_list *changes, error *problem);

#endif
