/* Synced components that Tickwire itself gives a meaning. A game that wants one includes this file
 * and lists it among its components. A client lists it in its options, to read it as any other. */
#ifndef TICKWIRE_SYNCED_H
#define TICKWIRE_SYNCED_H

#include <tickwire/schema.h>

/* Descriptions leave out their defaults, and use designators, which came to C++ only in C++20. */
#if defined(__cplusplus) && defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wc++20-extensions"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif

/* The session keeps this on every player, so whoever sees a player knows this much of it. */
typedef struct tw_profile {
    bool away; /* it has tw_away */
    char
        name[TW_MAX_NAME + 1]; /* set at each login, before `join` or `back`, which may change it */
} tw_profile;

static const tw_field tw_profile_fields_[] = {
    { TW_FIELD(tw_profile, away) },
    { TW_FIELD(tw_profile, name) },
};
TW_SHARED const tw_component tw_profile_component = { TW_COMPONENT(tw_profile, tw_profile_fields_),
                                                      .sync = TW_SYNC_ALL };

/* The game puts this on an entity whose spawn a client may have predicted: see tw_client_spawn. */
typedef struct tw_spawn_key {
    tw_entity player;
    uint32_t key; /* both ends work it out, as by counting that player's shots */
} tw_spawn_key;

static const tw_field tw_spawn_key_fields_[] = {
    { TW_FIELD(tw_spawn_key, player), .as = TW_ENTITY },
    { TW_FIELD(tw_spawn_key, key) },
};
TW_SHARED const tw_component tw_spawn_key_component = {
    TW_COMPONENT(tw_spawn_key, tw_spawn_key_fields_), .sync = TW_SYNC_ALL
};

#if defined(__cplusplus) && defined(__GNUC__)
#pragma GCC diagnostic pop
#endif

#endif
