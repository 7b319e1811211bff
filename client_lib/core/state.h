/* What a client is made of, for the files of the core. */
#ifndef CLIENT_LIB_CORE_STATE_H
#define CLIENT_LIB_CORE_STATE_H

#include "client_lib/core/client.h"
#include "client_lib/core/mirror.h"
#include "client_lib/core/pieces.h"
#include "client_lib/core/receipts.h"
#include "client_lib/core/verifier.h"
#include "protocol/codec/welcome.h"
#include "protocol/wire/handshake.h"

struct tw_client {
    void *transport;
    enum tw_client_state state;
    error problem;
    tw_client_status status;

    ARRAY(const tw_component *) wanted; /* the components in the options */
    welcome answer;
    msgpack_zone descriptions; /* the server's */

    mirror held;
    uint32_t changes_taken;
    receipts arrivals;
    pieces partial;
    bool verifies;
    verifier checks;
    bool tick_audited;
    bool report_due;
    uint64_t next_ping_us;

    const tw_component *bound_input; /* optional */
    layout bound_input_layout;
    uint64_t input[CATALOG_MAX_INPUT_BYTES]; /* no byte takes more than a word */
    bool has_input;
};

/* The two halves of the unreliable channel, in snapshots.c. */
bool client_take_packet(tw_client *self, const letter *item, error *problem);
bool client_post_report(tw_client *self, uint64_t now_us, mailbag *outbox);

#endif
