/* The members of a client, for the files of the core that use several of them together. */
#ifndef CLIENT_LIB_CORE_STATE_H
#define CLIENT_LIB_CORE_STATE_H

#include "client_lib/core/ack_window.h"
#include "client_lib/core/clock.h"
#include "client_lib/core/download.h"
#include "client_lib/core/event_channel.h"
#include "client_lib/core/fragments.h"
#include "client_lib/core/glide.h"
#include "client_lib/core/input_buffer.h"
#include "client_lib/core/partial_records.h"
#include "client_lib/core/stand_ins.h"
#include "client_lib/core/verifier.h"
#include "protocol/codec/welcome.h"
#include "protocol/wire/message.h"

/* The state that each welcome resets. */
typedef struct sync_state {
    ack_window acks;
    bool ready_sent;
    uint64_t ready_sent_us;
    bool tick_audited, tick_has_records; /* of the newest tick */
    uint64_t last_ended_tick; /* the last earlier tick that ended with nothing held back */
    bool has_stale_entities;  /* the render state may hold some that the server will not resend */

    uint64_t acked_tick; /* in the last client packet */
    bool ack_is_urgent;
    uint64_t next_ping_us;
} sync_state;

struct tw_client {
    void *context;
    enum tw_client_state state;
    error problem;
    error waiting; /* its text is in the status */
    char *found;   /* likewise; optional */
    tw_client_status status;

    ARRAY(const tw_component *) structs; /* the `components` in the options */
    welcome welcome;
    welcome_game game;
    msgpack_zone descriptions; /* the server's */
    control_writer writer;     /* reused for every control message */

    sync_state sync;
    fragment_buffer fragments;
    partial_records large_records;
    mirror mirror;
    bool verifies, lenient;
    bool skips_records;
    verifier verifier;
    misfit_log misfits;

    tick_clock clock;
    uint64_t tick_arrived_us; /* the first snapshot of the newest tick */
    uint16_t late_inputs;     /* the server's count, in its last echo */
    uint32_t mode;            /* enum tw_mode */
    render_state render;
    uint32_t next_change;
    event_channel events;
    download download;
    input_buffer inputs;
    predictor predictor;
    glide_set glides; /* empty without TW_PREDICT */
    stand_ins stand_ins;
    tw_step step; /* its entity is zero unless it is running */
};

void client_validate(const tw_client *self);

static inline bool client_has_joined(const tw_client *self)
{
    return self->status.tick_rate != 0;
}

/* Whether a snapshot has arrived since the last welcome. */
static inline bool client_has_snapshot(const tw_client *self)
{
    return self->mirror.tick > self->welcome.tick;
}

#endif
