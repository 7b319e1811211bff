/* The server's answer to a hello: who the player is, and the game's schema. Only fields that are
 * synced are in it, without their offsets: the client lays out structs of its own for them. */
#ifndef PROTOCOL_CODEC_WELCOME_H
#define PROTOCOL_CODEC_WELCOME_H

#include "protocol/codec/catalog.h"
#include "protocol/wire/message.h"

typedef struct welcome {
    char game[TW_MAX_NAME + 1];
    char position[TW_MAX_NAME + 1]; /* the name of that component, or empty */
    tw_entity player;
    uint64_t tick; /* no snapshot is earlier */
    uint32_t tick_rate;
    uint32_t grace_ms; /* for which the seat of a lost client is held */
} welcome;

void welcome_write(message_writer *writer, const welcome *greeting, const catalog *components);

/* Fills an empty catalog, with descriptions that live in `zone`. */
bool welcome_read(const message *parsed, welcome *greeting, catalog *components, msgpack_zone *zone,
                  error *problem);

#endif
