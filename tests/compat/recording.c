#include "tests/compat/recording.h"

#include <sodium.h>

extern const tw_game tw_game_description;

void recording_write(FILE *file, uint32_t step, rig_direction direction, const message *item)
{
    static char hex[2 * RECORDING_MAX_PACKET + 1];
    fprintf(file, "%u %s %d %s\n", step, direction == RIG_UP ? "up" : "down",
            item->kind == MESSAGE_UNRELIABLE,
            sodium_bin2hex(hex, sizeof hex, item->data, item->size));
}

bool recording_read(FILE *file, recording_packet *packet)
{
    static char hex[2 * RECORDING_MAX_PACKET + 1];
    char direction[5];
    int channel;
    if (fscanf(file, "%u %4s %d %16384s", &packet->step, direction, &channel, hex) != 4)
        return false;
    packet->direction = strcmp(direction, "up") == 0 ? RIG_UP : RIG_DOWN;
    packet->item =
        (message){ channel ? MESSAGE_UNRELIABLE : MESSAGE_RELIABLE, .data = packet->bytes };
    return sodium_hex2bin(packet->bytes, sizeof packet->bytes, hex, strlen(hex), NULL,
                          &packet->item.size, NULL) == 0;
}

key_exchange recording_exchange(void)
{
    return (key_exchange){ .secret = "the client's ephemeral secret" };
}

credential recording_ticket(void)
{
    return (credential){ CREDENTIAL_TICKET, "the signature of the ticket", 13, "header.claims" };
}

rig *recording_open_mine(rig_client_options options, rig_client **player)
{
    error problem;
    rig *host = sodium_init() < 0
                    ? NULL
                    : rig_create(&(rig_options){ .game = tw_game_description }, &problem);
    if (!host)
        abort();
    options.without_features = FEATURES_ALL & ~(feature_set)VERSION_FEATURES;
    options.link.delay_us = 60000;
    options.client = (tw_client_options){
        .name = "ada", .components = TW_COMPONENTS(MINE_COMPONENTS, &Note_component), .verify = true
    };
    *player = rig_join(host, &options);
    tw_client_set_mode(rig_mirror(*player), TW_INTERPOLATE | TW_PREDICT);
    return host;
}
