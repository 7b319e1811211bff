/* The game's ports: joins the transports and the connections, and runs them on a libuv loop. Call
 * it from the loop's thread, except where a function says otherwise. */
#ifndef SERVER_NET_NET_H
#define SERVER_NET_NET_H

#include "common/base/address.h"
#include "server/connection/prepared_packets.h"
#include "server/net/server_transport.h"

#include <uv.h>

enum {
    NET_MAX_CLIENTS = 60000,           /* a connection's id has 16 bits for its slot */
    NET_SOCKET_BUFFER_BYTES = 4 << 20, /* asked of the system */
};

typedef struct net net;

typedef struct net_stats {
    uint16_t port;
    uint32_t receive_buffer_bytes; /* as the system granted it */
    uint32_t clients;
    uint64_t datagrams_received;
    uint64_t socket_errors;
    connection_totals by_transport[TRANSPORT_KINDS];
    uint64_t dropped_by_transport[TRANSPORT_KINDS];
} net_stats;

/* Listens with ENet, unless the host is empty. Given a state directory, which the caller has
 * locked, used tickets stay used in later runs. */
net *net_open(uv_loop_t *loop, const host_port *listen, const connections_config *config,
              const char *state_dir, error *problem);

/* Takes clients from one more kind of transport. The net destroys it, even if this fails. */
bool net_add(net *self, server_transport added, error *problem);

/* As connections_set_restarting. */
void net_set_restarting(net *self, bool is_restarting);

/* Gives every client the reason, and waits up to two seconds for them to acknowledge it. No
 * callback but `log` follows. The net frees itself as the loop runs on. */
void net_close(net *self, const char *reason);

/* As connections_send. Snapshots leave at once. On some transports other messages wait a few
 * milliseconds for whatever else is queued by then, or for net_flush. */
void net_send(net *self, const message_batch *outbox);
void net_flush(net *self);

/* A worker sends the ENet packets of its own tick. The loop's thread lends it the net, which is not
 * freed until that thread takes it back. The worker prepares the packets, and sends each part of
 * them on any thread. What is not prepared goes to net_send. */
void net_lend(net *self);
uint32_t net_prepare(net *self, const message_batch *outbox,
                     prepared_packets *packets); /* the parts */
void net_send_part(net *self, const prepared_packets *packets, uint32_t part);
void net_take_back(net *self, prepared_packets *packets);

/* As the connections' functions of these names. */
bool net_awaits_lookup(const net *self, uint32_t id);
void net_commit_lookup(net *self, uint32_t id);
void net_finish_lookup(net *self, uint32_t id, const lookup_result *result);
bool net_move(net *self, uint32_t id, void *owner);

void net_close_owned_by(net *self, const void *owner, const error *reason);
void net_recall_owned_by(net *self, const void *owner, const error *reason);

/* Sockets are read in batches. This delivers now what would otherwise wait for the next. */
void net_poll(net *self);

net_stats net_statistics(const net *self);

#endif
