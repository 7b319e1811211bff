/* What a game needs to run in tickwired. A game is a shared library that holds one TW_GAME and
 * links nothing: the host provides every tw_ function.
 *
 * Many sessions run one game at once, so it keeps its state in its world, never in globals. One
 * thread runs a session at a time. Call the functions here from the game's callbacks, observers
 * and serial systems.
 */
#ifndef TICKWIRE_GAME_H
#define TICKWIRE_GAME_H

#include <tickwire/ecs.h>
#include <tickwire/interest.h>
#include <tickwire/spatial.h>

#ifdef __cplusplus
extern "C" {
#define TW_GAME_LINKAGE_ extern "C"
#else
#define TW_GAME_LINKAGE_
#endif

/* A player is an entity with this component, a tw_view, a tw_owner and the game's input. Give it
 * a position and it is the avatar too. Despawning it disconnects the client. */
typedef struct tw_player {
    char name[TW_MAX_NAME + 1]; /* as the client gave it: UTF-8, not unique, maybe empty */
} tw_player;

TW_API extern const tw_component tw_player_component;

typedef struct tw_game {
    uint32_t description_size; /* sizeof(tw_game) where it was compiled */
    uint32_t reserved;         /* zero */
    const char *name;

    /* Every component that the game uses, the two below included; ended by NULL. */
    const tw_component *const *components;
    const tw_relation *const *relations; /* likewise; optional */

    /* Its first two or three fields place an entity, for views and spatial queries. Optional. */
    const tw_component *position;

    /* What clients send. Each tick, every entity that has this component and a tw_owner gets its
     * player's latest input, checked against the fields' ranges. Optional. */
    const tw_component *input;

    /* What the host may set, each as "key=default"; ended by NULL. Optional. */
    const char *const *settings;

    /* In the order of calling; each is optional. An error in the first two stops the session. */
    void (*setup)(tw_world *world); /* configures the session; adds systems and observers */
    void (*start)(tw_world *world); /* fills a new world */
    void (*join)(tw_world *world, tw_entity player);
    /* Afterwards the player is despawned, with whatever it still owns. */
    void (*leave)(tw_world *world, tw_entity player);
} tw_game;

/* TW_GAME(.name = "pong", .components = components, .setup = setup); */
#define TW_GAME(...)                                                                   \
    TW_GAME_LINKAGE_ TW_API const tw_game tw_game_description = { .description_size =  \
                                                                      sizeof(tw_game), \
                                                                  __VA_ARGS__ }

typedef struct tw_session_options {
    uint32_t tick_rate;        /* ticks a second, up to 240; 30 by default */
    uint32_t max_players;      /* 1,024 by default */
    uint32_t bytes_per_second; /* each client's budget; 256,000 by default */
    uint32_t reserved;         /* zero */
    float view_radius;         /* by default everyone sees everything */
    float cell_size;           /* of the spatial index; by default half the view radius, or 16 */
} tw_session_options;

TW_API bool tw_session_configure_sized(tw_world *world, const tw_session_options *options,
                                       size_t size);

/* Only in `setup`. The options are copied. */
static inline bool tw_session_configure(tw_world *world, const tw_session_options *options)
{
    return tw_session_configure_sized(world, options, sizeof *options);
}

/* The value of one of the game's settings. It lives as long as the world. A key that the game did
 * not declare is an error, and gives "". */
TW_API const char *tw_setting_text(tw_world *world, const char *key);

/* The same as a number. One that is not from `min` to `max` is an error, and gives `min`. */
TW_API double tw_setting_number(tw_world *world, const char *key, double min, double max);

/* Tells clients that the entity jumped on this tick, so that they do not slide it there. */
TW_API bool tw_teleport(tw_world *world, tw_entity entity);

/* Writes one line to the host's log. */
TW_API void tw_log(tw_world *world, const char *text);

#ifdef __cplusplus
}
#endif

#endif
