/* One WebTransport session, alone on its QUIC connection, as a transport's peer. Reliable messages
 * go on one stream, each after its length, and an unreliable message is one datagram. */
#ifndef PROTOCOL_WEBTRANSPORT_SESSION_H
#define PROTOCOL_WEBTRANSPORT_SESSION_H

#include "protocol/webtransport/quic.h"
#include "protocol/webtransport/stream_reader.h"

/* A datagram begins with a byte that names the session. */
enum { WEBTRANSPORT_MAX_UNRELIABLE = QUIC_MAX_DATAGRAM - 1 };

typedef enum webtransport_stage {
    WEBTRANSPORT_CONNECTING,
    WEBTRANSPORT_AGREED, /* the server has accepted the request, and waits for the message stream */
    WEBTRANSPORT_OPEN,
    WEBTRANSPORT_DRAINING, /* what arrives is ignored */
    WEBTRANSPORT_ENDED,
} webtransport_stage;

typedef struct webtransport_session webtransport_session;

/* What the client and the server do differently. A function that fails ends the connection. */
typedef struct webtransport_role {
    uint32_t max_message_bytes; /* received */
    bool (*on_headers)(webtransport_session *self, const http3_headers *headers, error *problem);

    /* Optional. */
    bool (*on_settings)(webtransport_session *self, bool offers_webtransport, error *problem);
} webtransport_role;

struct webtransport_session {
    transport_peer peer;
    const webtransport_role *role;
    webtransport_stage stage;
    bool is_held;         /* the listener has the peer */
    bool was_opened;      /* ever */
    uint64_t deadline_ns; /* to open or to drain; otherwise UINT64_MAX */
    quic_connection quic;
    stream_reader two_way[QUIC_CLIENT_TWO_WAY_STREAMS], one_way[QUIC_ONE_WAY_STREAMS];
};

/* Call it once `quic` is started, and the peer's transport and the role are set. False when memory
 * runs out. */
bool webtransport_begin(webtransport_session *self, uint32_t timeout_ms);
void webtransport_free(webtransport_session *self);

/* Reads a packet, and calls the role and the listener. */
void webtransport_receive(webtransport_session *self, const ngtcp2_path *path,
                          const uint8_t *packet, size_t size);

/* For a client whose request was accepted: opens the message stream, and tells the listener. */
bool webtransport_open(webtransport_session *self, error *problem);

/* As in transport_ops. */
bool webtransport_send(webtransport_session *self, const message *item);
void webtransport_close(webtransport_session *self, transport_close_mode mode);

/* Enforces the deadline, and sends what can be sent. */
void webtransport_write(webtransport_session *self);

#endif
