/* What one worker needs to serve clients, and the two kinds of message that it writes for them. */
#ifndef SERVER_REPLICATION_SENDING_WORKER_H
#define SERVER_REPLICATION_SENDING_WORKER_H

#include "protocol/wire/control.h"
#include "server/replication/sending/selection.h"

typedef struct worker_state {
    interest_pass interest;
    selection selection;
    ARRAY(uint8_t) snapshot;
    control_writer audit;
    message_batch outbox;
} worker_state;

/* Each adds to the worker's outbox, and returns false when memory runs out. A tick's snapshots are
 * at least one header. Sending an audit (see protocol/codec/audit.h) schedules the next. */
bool snapshots_send(subscriber *client, const replicated_entities *entities, worker_state *worker,
                    uint64_t now_us);
bool audit_send(subscriber *client, const replicated_entities *entities, worker_state *worker,
                uint32_t tick_rate);

#endif
