/* The welcome tells a client its player's entity and the game's schema. The server sends one when
 * the client joins or resumes, and when the game is reloaded. The schema has only synced fields,
 * without offsets: the client lays out its own structs for them.
 *
 * The client answers {"type": "ready", "tick": the welcome's}. Snapshots start only then, so none
 * can overtake the welcome, and any with an earlier tick belongs to an earlier welcome. */
#ifndef PROTOCOL_CODEC_WELCOME_H
#define PROTOCOL_CODEC_WELCOME_H

#include "protocol/codec/catalog.h"
#include "protocol/wire/features.h"

enum { WELCOME_MAX_OVERHEAD = 512 }; /* bytes, beside the schema */

/* What a schema holds beside the catalog. */
typedef struct welcome_game {
    char name[TW_MAX_NAME + 1];
    char position[TW_MAX_NAME + 1]; /* the name of that component, or empty */
    uint32_t tick_rate;
} welcome_game;

typedef struct welcome {
    tw_entity player;
    uint64_t tick;        /* every snapshot is later */
    uint64_t schema_id;   /* the same for the same schema */
    uint32_t grace_ms;    /* how long a disconnected client's player slot is kept */
    uint64_t epoch;       /* when it changes, events and late inputs are counted from zero again */
    feature_set features; /* in use on this connection */
    uint32_t snapshot_interval; /* in ticks */

    /* With FEATURE_TRANSFERS. */
    char session[TW_MAX_NAME + 1];
    uint32_t transfers; /* of this login; when it changes, the world is another */
} welcome;

/* Writes the schema alone, for any number of welcomes, and returns its id. */
uint64_t welcome_write_schema(control_writer *schema, const welcome_game *game,
                              const catalog *components);
void welcome_write(control_writer *writer, const welcome *self, const control_writer *schema);

bool welcome_read(const control_message *parsed, welcome *self, error *problem);

/* Fills an empty catalog, with descriptions that live in `zone`. */
bool welcome_read_schema(const control_message *parsed, welcome_game *game, catalog *components,
                         msgpack_zone *zone, error *problem);

#endif
