#include "protocol/enet/enet_incoming.h"

#include "protocol/wire/wire.h"

/* The listener may close the link in any call, so each step looks at the stage again. */

static void report_violation(enet_link *link, const char *reason)
{
    const transport_listener *listener = &link->peer.via->listener;
    if (link->stage == ENET_OPEN && listener->violated)
        listener->violated(listener->context, &link->peer, reason);
}

static void report_message(enet_link *link, message_kind kind, const uint8_t *bytes, size_t size)
{
    const transport_listener *listener = &link->peer.via->listener;
    if (link->identity.channels < WIRE_CHANNELS)
        report_violation(link, "a connection needs 2 channels");
    else if (link->stage == ENET_OPEN)
        listener->received(listener->context, &link->peer,
                           &(message){ kind, .data = bytes, .size = size });
}

static void acknowledge(enet_link *link, const enet_header *header, const enet_command *command)
{
    if (command->wants_ack && header->has_time)
        enet_link_write(link, &(enet_command){ ENET_ACK, command->channel, command->sequence,
                                               .echoed_time_ms = header->time_ms });
}

/* Reliable messages. */

static void take_in_turn(enet_link *link, const enet_command *command)
{
    enet_bytes whole = { 0 };
    error problem;
    if (!enet_receiver_take(&link->in, command, enet_endpoint_of(link)->max_message_bytes, &whole,
                            &problem)) {
        /* The channel has lost a message, so the link ends even if the listener does not care. */
        report_violation(link, problem.text);
        if (link->stage == ENET_OPEN)
            enet_link_drop(link);
    } else if (command->kind == ENET_RELIABLE) {
        report_message(link, MESSAGE_RELIABLE, command->payload, command->size);
    } else if (whole.count) {
        report_message(link, MESSAGE_RELIABLE, whole.items, whole.count);
    }
    array_free(&whole);
}

static void receive_reliable(enet_link *link, const enet_header *header,
                             const enet_command *command)
{
    enet_arrival arrival =
        link->stage == ENET_OPEN
            ? enet_receiver_sort(&link->in, command, enet_endpoint_of(link)->max_early_bytes)
            : ENET_KEPT;
    if (arrival != ENET_REFUSED)
        acknowledge(link, header, command);
    if (arrival != ENET_IN_TURN)
        return;
    take_in_turn(link, command);
    for (enet_command *next; link->stage == ENET_OPEN && (next = enet_receiver_next(&link->in));) {
        take_in_turn(link, next);
        free(next);
    }
}

/* Commands. */

static void receive_ack(enet_link *link, const enet_command *ack)
{
    link->peer.last_ack++;
    if (!enet_sender_is_idle(&link->out))
        enet_link_wake(link);
    enet_sender_acknowledge(&link->out, ack, enet_endpoint_of(link)->now_ms);
    link->peer.queued_bytes = link->out.held_bytes;
}

/* Duplicates of unreliable messages get through here, and the cipher drops them. */
static void receive_command(enet_link *link, const enet_header *header, const enet_command *command)
{
    bool is_reliable = command->kind == ENET_RELIABLE || command->kind == ENET_FRAGMENT;
    if (command->kind == ENET_UNSEQUENCED && command->channel == WIRE_CHANNEL_UNRELIABLE) {
        report_message(link, MESSAGE_UNRELIABLE, command->payload, command->size);
    } else if (is_reliable && command->channel == WIRE_CHANNEL_RELIABLE) {
        receive_reliable(link, header, command);
    } else if (command->kind == ENET_ACK) {
        receive_ack(link, command);
    } else {
        acknowledge(link, header, command);
        if (command->kind == ENET_DISCONNECT)
            enet_link_drop(link);
        else if (is_reliable || command->kind == ENET_UNSEQUENCED ||
                 command->kind == ENET_UNRELIABLE)
            report_violation(link, "a packet came on the wrong channel");
    }
}

static void receive_while_connecting(enet_link *link, const enet_header *header,
                                     const enet_command *command)
{
    const enet_terms *terms = &command->terms;
    if (command->kind != ENET_VERIFY_CONNECT || terms->connect_id != link->identity.connect_id ||
        terms->peer_id >= ENET_NO_PEER)
        return;
    link->identity.remote_id = terms->peer_id;
    link->identity.incoming_session = terms->to_client % ENET_SESSIONS;
    link->identity.outgoing_session = terms->to_server % ENET_SESSIONS;
    link->identity.mtu = enet_agree_mtu(terms->mtu);
    link->identity.channels = terms->channels < WIRE_CHANNELS ? 1 : WIRE_CHANNELS;
    acknowledge(link, header, command);
    enet_link_open(link);
}

void enet_link_receive(enet_link *link, const enet_header *header, enet_reader *commands)
{
    if (link->stage != ENET_CONNECTING && header->session != link->identity.incoming_session)
        return;
    link->peer.received_bytes += ENET_HEADER_BYTES + commands->left;
    for (enet_command next; link->stage != ENET_FREE && enet_read_command(commands, &next);)
        (link->stage == ENET_CONNECTING ? receive_while_connecting : receive_command)(link, header,
                                                                                      &next);
}

void enet_client_receive(void *endpoint, const net_path *path, const uint8_t *bytes, size_t size)
{
    enet_endpoint *self = endpoint;
    enet_reader reader = { bytes, size };
    enet_header header;
    if (!enet_read_header(&reader, &header))
        return;
    enet_link *link = &self->links[header.peer_id % self->capacity];
    if (link->stage != ENET_FREE && link->identity.local_id == header.peer_id &&
        net_address_equals(&link->identity.path.remote, &path->remote))
        enet_link_receive(link, &header, &reader);
}
