#include "protocol/enet/enet_reordering.h"

#include "protocol/wire/wire.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* With its payload. Zero for a command that neither of our ends sends among its messages. */
static size_t command_size(const ENetProtocol *command)
{
    switch (command->header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
        return sizeof command->acknowledge;
    case ENET_PROTOCOL_COMMAND_PING:
        return sizeof command->ping;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        return sizeof command->sendReliable + ENET_NET_TO_HOST_16(command->sendReliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        return sizeof command->sendFragment + ENET_NET_TO_HOST_16(command->sendFragment.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        return sizeof command->sendUnsequenced +
               ENET_NET_TO_HOST_16(command->sendUnsequenced.dataLength);
    default:
        return 0;
    }
}

/* The number of the reliable message that the command is, or is a fragment of. */
static bool read_sequence(const ENetProtocol *command, enet_uint16 *sequence)
{
    int kind = command->header.command & ENET_PROTOCOL_COMMAND_MASK;
    bool is_fragment = kind == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT;
    *sequence = ENET_NET_TO_HOST_16(is_fragment ? command->sendFragment.startSequenceNumber
                                                : command->header.reliableSequenceNumber);
    return is_fragment || kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE;
}

/* Whether the commands hold some reliable message, but not the one numbered `next`. */
static bool are_out_of_order(const enet_uint8 *commands, size_t size, enet_uint16 next)
{
    bool any = false;
    for (size_t at = 0, length = 1; at < size && length; at += length) {
        ENetProtocol command;
        memset(&command, 0, sizeof command);
        memcpy(&command, commands + at, size - at < sizeof command ? size - at : sizeof command);
        length = command_size(&command);
        enet_uint16 sequence;
        if (!read_sequence(&command, &sequence))
            continue;
        if (sequence == next)
            return false;
        any = true;
    }
    return any;
}

int ENET_CALLBACK enet_reordering_intercept(ENetHost *host, ENetEvent *event)
{
    (void)event;
    ENetProtocolHeader header;
    if (host->receivedDataLength < sizeof header)
        return 0;
    memcpy(&header, host->receivedData, sizeof header);
    enet_uint16 recipient = ENET_NET_TO_HOST_16(header.peerID);
    size_t id = recipient & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    /* Only a datagram that has the time can ask for an acknowledgement. */
    if (id >= host->peerCount || !(recipient & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME))
        return 0;

    const ENetPeer *peer = &host->peers[id];
    if (!peer->channelCount || peer->totalWaitingData < host->maximumWaitingData / 2)
        return 0;
    enet_uint16 last = peer->channels[WIRE_CHANNEL_RELIABLE].incomingReliableSequenceNumber;
    return are_out_of_order(host->receivedData + sizeof header,
                            host->receivedDataLength - sizeof header, (enet_uint16)(last + 1));
}

void enet_reordering_limit(ENetHost *host, size_t bytes)
{
    host->maximumWaitingData = 2 * bytes;
    host->intercept = enet_reordering_intercept;
}
