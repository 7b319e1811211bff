/* What a client is made of, for the files of the core. */
#ifndef CLIENT_LIB_CORE_STATE_H
#define CLIENT_LIB_CORE_STATE_H

#include "client_lib/core/client.h"
#include "client_lib/core/clock.h"
#include "client_lib/core/exchange.h"
#include "client_lib/core/input_buffer.h"
#include "client_lib/core/pieces.h"
#include "client_lib/core/predictor.h"
#include "client_lib/core/receipts.h"
#include "client_lib/core/verifier.h"
#include "protocol/codec/welcome.h"

/* What starts afresh with each welcome. */
typedef struct spell {
    receipts arrivals;
    bool ready_sent;
    uint64_t ready_us;
    bool tick_audited;
    bool tick_has_records;
    uint64_t whole_tick; /* the last before the newest of which the end arrived, with nothing held
                            back */
    bool
        has_orphans; /* the stage may show entities from before, which the mirror will never have */

    uint64_t reported_tick;
    bool report_urgent;
    uint64_t next_ping_us;
} spell;

struct tw_client {
    void *transport;
    enum tw_client_state state;
    error problem;
    tw_client_status status;

    ARRAY(const tw_component *) wanted; /* the components in the options */
    welcome answer;
    welcome_game game;
    msgpack_zone descriptions; /* the server's */
    control_writer message;    /* room for whichever is being written */

    spell current;
    pieces partial;
    mirror held;
    bool verifies, lenient;
    verifier checks;

    tick_clock time;
    uint64_t tick_arrived_us; /* the newest tick's first snapshot */
    uint16_t late_inputs;     /* as last echoed */
    uint32_t mode;            /* enum tw_mode */
    stage shown;
    uint32_t changes_taken;
    exchange events;
    hands controls;
    predictor ahead;
    tw_step step;
};

static inline bool client_has_joined(const tw_client *self)
{
    return self->status.tick_rate != 0;
}

/* Whether a snapshot has come since the welcome. */
static inline bool client_hears_ticks(const tw_client *self)
{
    return self->held.tick > self->answer.tick;
}

/* In joining.c. */
bool client_take_welcome(tw_client *self, const control_message *parsed, error *problem);
bool client_dismiss_orphans(tw_client *self);

/* In snapshots.c. */
bool client_take_packet(tw_client *self, const message *item, error *problem);

/* In reports.c. False when memory runs out. */
bool client_post_report(tw_client *self, uint64_t now_us, message_batch *outbox);

#endif
