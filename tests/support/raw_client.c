#include "tests/support/raw_client.h"

#include "protocol/wire/wire.h"

#include <criterion/criterion.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

static char zeros[WIRE_MAX_FROM_SERVER];

static uint32_t flags_for(message_kind kind)
{
    return kind == MESSAGE_RELIABLE ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED;
}

void raw_queue(ENetPeer *peer, cipher *keys, const message *payload)
{
    size_t size = payload->size + (keys ? cipher_overhead(payload->kind) : 0);
    ENetPacket *packet =
        enet_packet_create(keys ? NULL : payload->data, size, flags_for(payload->kind));
    if (keys)
        cipher_encrypt(keys, payload, packet->data);
    peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
    if (enet_peer_send(peer,
                       payload->kind == MESSAGE_RELIABLE ? WIRE_CHANNEL_RELIABLE
                                                         : WIRE_CHANNEL_UNRELIABLE,
                       packet) != 0)
        enet_packet_destroy(packet);
}

void raw_connect(raw_client *self, uint16_t port)
{
    ENetAddress server = { .port = port };
    enet_address_set_host_ip(&server, "127.0.0.1");
    ENetAddress local = { 0 };
    enet_address_set_host_ip(&local, self->from ? self->from : "127.0.0.1");
    self->host = enet_host_create(&local, 1, 0, self->bandwidth, 0);
    cr_assert_not_null(self->host);
    if (self->mtu)
        self->host->mtu = self->host->peers[0].mtu = self->mtu;
    self->peer =
        enet_host_connect(self->host, &server, self->channels ? self->channels : WIRE_CHANNELS, 0);
    cr_assert_not_null(self->peer);
}

static void send_and_free(raw_client *self, control_writer *writer)
{
    raw_send_reliable(self, writer->bytes.items, writer->bytes.count);
    control_writer_free(writer);
}

static void answer_welcome(raw_client *self, const control_message *parsed)
{
    uint64_t tick;
    cr_assert(control_get_number(&parsed->root, "tick", UINT64_MAX, &tick));
    control_writer writer = { 0 };
    control_begin(&writer, "ready", 1);
    control_put_number_entry(&writer, "tick", tick);
    send_and_free(self, &writer);
}

static void handle_control_message(raw_client *self, const control_message *parsed,
                                   const message *payload)
{
    if (control_is(parsed, "goodbye") || control_is(parsed, "retry")) {
        goodbye_read(parsed, &self->goodbye);
        self->may_retry = control_is(parsed, "retry");
    } else if (control_is(parsed, "answer")) {
        error problem;
        self->encrypted = key_exchange_read_answer(&self->exchange, &self->credential, payload,
                                                   &self->keys, &problem);
        cr_assert(self->encrypted, "%s", problem.text);
        if (!self->withholds_hello)
            raw_send_hello(self);
    } else if (control_is(parsed, "pass")) {
        credential *token = &self->credential;
        token->kind = CREDENTIAL_RESUME_TOKEN;
        token->size = control_get_bytes(parsed, "pass", token->token, sizeof token->token);
        memcpy(token->key, self->keys.resume, sizeof token->key);
        self->has_token = true;
    } else {
        self->reliable_count++;
        if (control_is(parsed, "welcome"))
            answer_welcome(self, parsed);
    }
}

static void handle_packet(raw_client *self, const ENetEvent *event)
{
    static uint8_t plain[WIRE_MAX_FROM_SERVER];
    bool reliable = event->channelID == WIRE_CHANNEL_RELIABLE;
    message payload = { reliable ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE,
                        .data = event->packet->data, .size = event->packet->dataLength };
    cr_assert(event->packet->flags & flags_for(payload.kind), "a packet came on the wrong channel");
    bool decrypted = self->encrypted && cipher_decrypt(&self->keys.cipher, &payload, plain);
    cr_assert(decrypted || !self->has_token, "a packet came unencrypted");

    control_message parsed;
    if (payload.kind == MESSAGE_UNRELIABLE) {
        ++*(payload.size ? &self->unsequenced_count : &self->keepalives);
    } else if (control_parse(&parsed, payload.data, payload.size, &(error){ 0 })) {
        handle_control_message(self, &parsed, &payload);
        control_free(&parsed);
    } else {
        self->reliable_count++;
    }
}

void raw_poll(raw_client *self)
{
    for (ENetEvent event; enet_host_service(self->host, &event, 0) > 0;) {
        self->connected |= event.type == ENET_EVENT_TYPE_CONNECT;
        self->disconnected |= event.type == ENET_EVENT_TYPE_DISCONNECT;
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            handle_packet(self, &event);
            enet_packet_destroy(event.packet);
        }
    }
}

void raw_free(raw_client *self)
{
    enet_host_destroy(self->host);
    *self = (raw_client){ 0 };
}

void raw_send(raw_client *self, uint8_t channel, uint32_t flags, const void *data, size_t size)
{
    ENetPacket *packet =
        data ? enet_packet_create(data, size, flags)
             : enet_packet_create(zeros, size, flags | ENET_PACKET_FLAG_NO_ALLOCATE);
    self->peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
    if (enet_peer_send(self->peer, channel, packet) != 0)
        enet_packet_destroy(packet);
    enet_host_flush(self->host);
}

static void send_message(raw_client *self, message_kind kind, const void *data, size_t size)
{
    message payload = { .kind = kind, .data = data ? data : zeros, .size = size };
    raw_queue(self->peer, self->encrypted ? &self->keys.cipher : NULL, &payload);
    enet_host_flush(self->host);
}

void raw_send_reliable(raw_client *self, const void *data, size_t size)
{
    send_message(self, MESSAGE_RELIABLE, data, size);
}

void raw_send_unreliable(raw_client *self, const void *data, size_t size)
{
    send_message(self, MESSAGE_UNRELIABLE, data, size);
}

void raw_begin_handshake(raw_client *self, const char *session)
{
    cr_assert_geq(sodium_init(), 0);
    snprintf(self->hello.name, sizeof self->hello.name, "raw");
    snprintf(self->hello.session, sizeof self->hello.session, "%s", session);
    randombytes_buf(self->exchange.secret, sizeof self->exchange.secret);
    control_writer writer = { 0 };
    key_exchange_write_offer(&self->exchange, &self->credential, &writer);
    send_and_free(self, &writer);
}

void raw_send_hello(raw_client *self)
{
    control_writer writer = { 0 };
    hello_write(&writer, &self->hello);
    send_and_free(self, &writer);
}

void raw_send_version(raw_client *self, uint32_t version)
{
    control_writer writer = { 0 };
    control_begin(&writer, "offer", 1);
    control_put_number_entry(&writer, "version", version);
    send_and_free(self, &writer);
}

void raw_quit(raw_client *self)
{
    raw_send_unreliable(self, NULL, 0);
}

void raw_send_datagram(raw_client *self, size_t size)
{
    ENetBuffer buffer = { .data = zeros, .dataLength = size };
    cr_assert_eq(enet_socket_send(self->host->socket, &self->peer->address, &buffer, 1), (int)size);
}
