/* Messages that are on their way into a session or out of it, and that a crash must not lose. */
#ifndef SERVER_JOURNAL_PENDING_H
#define SERVER_JOURNAL_PENDING_H

#include "server/journal/record.h"

/* The numbers are part of the format. */
typedef enum pending_kind {
    PENDING_GAME_MESSAGE, /* into the session, until its tick has run */
    PENDING_ARRIVAL,      /* likewise, for the party of a transfer */
    PENDING_WRITE,        /* of a character that has left, until the store is known to have it */
    PENDING_DEPARTURE,    /* a party that is in no world, until its transfer is settled */
    PENDING_SETTLED,      /* ends that, and is not kept itself */
    PENDING_KINDS
} pending_kind;

typedef struct pending_message {
    pending_kind kind;
    uint64_t tick;     /* that will take it, or that made it */
    uint64_t transfer; /* or zero */
    journal_bytes payload;
} pending_message;

/* It owns the payloads, and is empty when zeroed. */
typedef ARRAY(pending_message) pending_list;

/* Copies the payload. False when memory runs out. */
bool pending_add(pending_list *self, const pending_message *added);

/* Removes those of the kind whose tick is from `first` to `last`. */
void pending_remove(pending_list *self, pending_kind kind, uint64_t first, uint64_t last);
void pending_remove_all(pending_list *self, pending_kind kind);
void pending_free(pending_list *self);

/* The payload of a PENDING record is a head, and then the message's own. */
enum { PENDING_HEAD_BYTES = 17 };
void pending_write_head(const pending_message *item, uint8_t head[PENDING_HEAD_BYTES]);
bool pending_read(journal_bytes record, pending_message *item);

#endif
