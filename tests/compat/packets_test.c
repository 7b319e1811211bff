/* A released version's packets, played to today's client and to today's server. */
#include "client_lib/core/client.h"
#include "protocol/wire/handshake.h"
#include "tests/compat/recording.h"

#include <criterion/criterion.h>
#include <sodium.h>

static FILE *file;
static recording_packet packet;
static cipher seals[RIG_DIRECTIONS]; /* the receiver's */
static rig *host;
static rig_client *player;
static error goodbye; /* from today's server */

/* The next packet that went this way, opened. */
static bool next_packet(rig_direction direction)
{
    static uint8_t plain[RECORDING_MAX_PACKET];
    while (recording_read(file, &packet))
        if (packet.direction == direction) {
            cr_assert(cipher_decrypt(&seals[direction], &packet.item, plain), "step %u",
                      packet.step);
            return true;
        }
    return false;
}

static bool overhear(void *context, rig_direction direction, const message *item)
{
    (void)context, (void)direction;
    if (item->kind == MESSAGE_CLOSE)
        message_reason(item, &goodbye);
    return true;
}

static void shake_hands(void)
{
    host = recording_open_mine((rig_client_options){ .tap = overhear }, &player);
    rig_set_stalled(player, true);
    file = fopen(VERSION_FOLDER "/packets.txt", "r");
    cr_assert(file && recording_read(file, &packet));

    error problem;
    key_exchange client = recording_exchange(), server;
    credential ticket = recording_ticket(), shown;
    cr_assert(key_exchange_read_offer(&server, &packet.item, &shown, &problem), "%s", problem.text);
    cr_assert(shown.kind == CREDENTIAL_TICKET && shown.size == ticket.size);
    memcpy(client.offer_hash, server.offer_hash, sizeof client.offer_hash);

    connection_keys keys;
    cr_assert(recording_read(file, &packet));
    cr_assert(key_exchange_read_answer(&client, &ticket, &packet.item, &keys, &problem));
    seals[RIG_DOWN] = keys.cipher;
    seals[RIG_UP].in = keys.cipher.out;

    hello said;
    cr_assert(next_packet(RIG_UP) &&
              hello_read(packet.item.data, packet.item.size, &said, &problem));
    cr_assert(strcmp(said.session, "pit") == 0 && strcmp(said.name, "ada") == 0 && said.verify);
    cr_assert_eq(said.features, VERSION_FEATURES);
}

static void finish(void)
{
    fclose(file);
    rig_destroy(host);
}

TestSuite(packets, .init = shake_hands, .fini = finish);

Test(packets, todays_client_follows_the_old_server)
{
    tw_client *client = rig_mirror(player);
    miner ada = { 0 };
    message_batch unheard = { 0 };
    bool more = next_packet(RIG_DOWN);
    for (uint32_t step = 0; more; step++) {
        uint64_t now_us = (uint64_t)step * 25000;
        client_begin_poll(client);
        for (; more && packet.step == step; more = next_packet(RIG_DOWN)) {
            packet.item.time_us = now_us;
            client_receive(client, &packet.item);
        }
        client_send(client, now_us, &unheard);
        miner_play(&ada, client);
    }
    message_batch_free(&unheard);
    const char *complaint = miner_complain(&ada, client);
    cr_assert_null(complaint, "%s", complaint);
}

Test(packets, todays_server_follows_the_old_client)
{
    tw_world *world = rig_world(host);
    float farthest = 0;
    bool more = next_packet(RIG_UP);
    for (uint32_t step = 0; more; step++) {
        rig_step(host);
        for (; more && packet.step == step; more = next_packet(RIG_UP))
            rig_inject(player, RIG_UP, packet.item.kind, packet.item.data, packet.item.size);
        tw_entity ada = tw_single(world, tw_player);
        farthest = ada ? tw_get(world, ada, Place)->x : farthest;
    }
    rig_run(host, 10);
    cr_assert_str_eq(goodbye.text, "the shift is over");
    cr_assert(farthest == WALL && tw_count(world, Ore) == 3);
}
