/* A variant of the latency game for requests, payloads, profiles and predicted spawns, and a client
 * that keeps every change that those cause. */
#ifndef TESTS_PLAY_MESSAGE_GAME_H
#define TESTS_PLAY_MESSAGE_GAME_H

#include "tests/play/latency_game.h"

#include <tickwire/synced.h>

enum { BULLET_SPEED = 30, RELOAD_TICKS = 10 };

typedef struct Gun {
    uint32_t shots;
    uint64_t ready_tick;
} Gun;

/* An event with `after_state`, and the same without. */
typedef struct Birth {
    tw_entity entity;
} Birth, Rumour;

extern const tw_component Gun_component, Birth_component, Rumour_component;

typedef struct message_server {
    void (*on_event)(const tw_event *received);
    bool is_jammed;        /* guns do not fire, which no client can know */
    uint32_t bullet_ticks; /* that a bullet lives; for ever if zero */
} message_server;

extern message_server rules;

typedef struct kept_change {
    tw_change change; /* without its `data` */
    uint64_t at_tick; /* the server's, when the program got it */
    uint64_t number;  /* a Note's, a payload's bytes so far, or a stand-in's successor */
    uint64_t hash;    /* of a whole payload */
    bool has_subject; /* the entity of a Birth or a Rumour was in the mirror */
    char text[100];   /* a failure's reason, or a payload's name */
} kept_change;

typedef struct message_player {
    rig_client *connection;
    tw_client *client;
    tw_entity player;
    Stick stick;
    void (*each_frame)(struct message_player *self);
    ARRAY(kept_change) kept; /* TW_EVENT and the later kinds */
} message_player;

void messages_open(tw_session_options options, uint64_t seed);
void messages_close(void);

/* Another tick rate is another schema. */
void messages_reload(tw_session_options options);

message_player *messages_join(rig_client_options options, uint32_t mode);

/* Takes the changes of a client that has closed, for which the rig runs no more frames. */
void take_changes(message_player *self);

uint32_t count_kept(const message_player *self, enum tw_change_kind kind);
const kept_change *nth_kept(const message_player *self, enum tw_change_kind kind, uint32_t n);

#endif
