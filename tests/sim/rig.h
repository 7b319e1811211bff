/* The real session and real clients, joined by simulated links, on a virtual clock. Everything
 * follows from the seed.
 *
 * A secure client and its server run the connection layer too. For any other, the rig passes plain
 * messages between the client's core and the session, and a test decides when connections are lost.
 *
 * It aborts with a message if memory runs out or the session cannot go on. */
#ifndef TESTS_SIM_RIG_H
#define TESTS_SIM_RIG_H

#include "common/base/error.h"
#include "protocol/wire/features.h"
#include "protocol/wire/link.h"

#include <tickwire/client.h>
#include <tickwire/game.h>

typedef struct rig rig;
typedef struct rig_client rig_client;
struct executor;
struct session;
struct ticket_secret;

#define RIG_AUDIENCE "rig"
enum { RIG_START_UNIX_S = 1700000000 };

typedef struct rig_options {
    tw_game game;                /* its name and description_size may be left out */
    tw_session_options session;  /* applied before the game's own `setup` */
    const char *const *settings; /* "key=value", ended by NULL */
    uint64_t seed;
    const struct executor *executor;
    void *game_context;
    const struct ticket_secret *secret; /* with one, secure clients need tickets */
    const char *name;                   /* of the session; optional */
    message_batch *calls;               /* to which the game's are appended; optional */
} rig_options;

/* NULL if the game is wrong. */
rig *rig_create(const rig_options *options, error *problem);

/* Moves the clients to a new session of another game, whose world `restore` fills. On failure the
 * old session goes on. */
bool rig_reload(rig *self, const rig_options *options,
                bool (*restore)(tw_world *old, tw_world *fresh, error *problem), error *problem);

/* Puts a new session in the place of the old, after it has run this many ticks alone. The clients'
 * messages go to it from now on, but it knows none of them until rig_add_to_inbox tells it. */
void rig_replace_session(rig *self, const rig_options *options, uint32_t ticks);

/* Puts a recovered session in the place of the old. All that was on its way to the old one is lost,
 * and so is each client's connection, as for rig_lose. */
void rig_crash(rig *self, struct session *recovered);

/* Adds to the next tick's inbox, as the host would. */
void rig_add_to_inbox(rig *self, const message *item);

/* Frees its clients too. */
void rig_destroy(rig *self);

/* Runs one tick, and then the clients' frames until the next is due. */
void rig_step(rig *self);
void rig_run(rig *self, uint32_t ticks);

/* The clients go on for this long while the server stands still. It does not catch up. */
void rig_pause_server(rig *self, uint64_t duration_us);

/* The world may be changed between steps. */
tw_world *rig_world(rig *self);
struct session *rig_session(rig *self);

/* All that the server has logged, a line each. */
const char *rig_log(const rig *self);

/* By the server's count: one component's values to all clients, and all snapshots to one. */
uint64_t rig_bytes_of(const rig *self, const char *component);
uint64_t rig_bytes_to(const rig_client *self);

typedef enum rig_direction { RIG_DOWN, RIG_UP, RIG_DIRECTIONS } rig_direction;

typedef struct rig_client_options {
    tw_client_options client; /* its name, components and `verify` count */
    bool secure;              /* then its ticket, guest key and timeout count too */
    link_conditions link;     /* in each direction */
    uint32_t frame_rate;      /* polls a second; by default one, just before each tick */
    double clock_speed;       /* the client's seconds in one of the server's; 1 by default */
    uint32_t max_packet_size; /* WIRE_MAX_PACKET by default */

    /* As in a join_request, for a client that is not secure. Each is optional. */
    const char *id, *data;
    uint64_t login;               /* random by default */
    bool resuming;                /* from the start, as one who claims another's player slot */
    feature_set without_features; /* as an older client */

    /* After each poll, as a game's frame. Optional. */
    void (*frame)(void *context, tw_client *client);
    /* Sees each plain message as it is sent, and loses it by returning false. Optional. */
    bool (*tap)(void *context, rig_direction direction, const message *item);
    void *context;
} rig_client_options;

/* A client that starts to connect. It lasts as long as the rig. */
rig_client *rig_join(rig *self, const rig_client_options *options);

/* Steps until the client is no longer connecting or resuming, and says whether it is connected. */
bool rig_await_welcome(rig_client *self);

/* The client quits, and is polled no more. */
void rig_leave(rig_client *self);

/* These two are not for a secure client. The connection dies with all that is in flight, and both
 * ends know at once. */
void rig_lose(rig_client *self);

/* The client asks for its player slot over a new connection. Without rig_lose first, the server has
 * not noticed the loss: to it the old connection is open, and silent. */
void rig_resume(rig_client *self);

/* For all of <tickwire/client.h> but connecting, polling and destroying. */
tw_client *rig_mirror(rig_client *self);
enum tw_client_state rig_state(const rig_client *self);

/* Zero until the welcome arrives. */
tw_entity rig_player(const rig_client *self);

/* Applies to messages sent from now on. */
void rig_set_link(rig_client *self, rig_direction direction, const link_conditions *conditions);

/* In an outage, unreliable messages are lost and the others wait for its end. */
void rig_set_outage(rig_client *self, rig_direction direction, bool out);

/* A stalled client is not polled, and its messages pile up. */
void rig_set_stalled(rig_client *self, bool stalled);

/* Sends a message that the caller made, now, without the tap. */
void rig_inject(rig_client *self, rig_direction direction, message_kind kind, const void *data,
                size_t size);

#endif
