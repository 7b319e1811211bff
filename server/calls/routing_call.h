/* The store's operations by which the daemons of a fleet find sessions and reach each other. */
#ifndef SERVER_CALLS_ROUTING_CALL_H
#define SERVER_CALLS_ROUTING_CALL_H

/* Both have a "session", and give one row: its owner, or zero, as the version, and its
 * session_presence as the score. The second first assigns it to the daemon "candidate", if it has
 * no owner, and either exists or "may_create" is set. With "only_new", one that exists or is
 * assigned is a conflict. */
#define ROUTING_LOCATE "locate session"
#define ROUTING_PLACE "place session"

/* The numbers are part of the encoding. */
typedef enum session_presence {
    PRESENCE_NONE,    /* though it may be assigned to a daemon, which is about to create it */
    PRESENCE_DORMANT, /* it only has a save */
    PRESENCE_MOVING,  /* it has a save, and is about to be restored */
    PRESENCE_RUNNING,
} session_presence;

/* "batches", each a map of "bytes" for the daemon "to", or with zero for all. A batch arrives as
 * consecutive notices: an offset, the batch's size and some of its bytes in base64, with spaces
 * between them. */
#define ROUTING_SEND "send to daemons"
#define NOTICE_REMOTE_CALLS "calls"

#endif
