/* A game in which a lost or repeated tick, event, call or reply shows. */
#include "tally.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickwire/game.h>
#include <unistd.h>

#ifndef EDITION
#define EDITION 1
#endif

typedef struct Caller {
    tw_entity player;
} Caller;

typedef struct Stamp {
    int32_t process;
} Stamp;

typedef struct Stick {
    int8_t x;
} Stick;

typedef struct Walk {
    int32_t x;
} Walk;

static const tw_field caller_fields[] = { { TW_FIELD(Caller, player) } };
static const tw_field stamp_fields[] = { { TW_FIELD(Stamp, process) } };
static const tw_field stick_fields[] = { { TW_FIELD(Stick, x) } };
static const tw_field walk_fields[] = { { TW_FIELD(Walk, x) } };
static const tw_component Caller_component = { TW_COMPONENT(Caller, caller_fields) };
static const tw_component Stamp_component = { TW_COMPONENT(Stamp, stamp_fields) };
static const tw_component Stick_component = { TW_COMPONENT(Stick, stick_fields) };
static const tw_component Walk_component = { TW_COMPONENT(Walk, walk_fields), .sync = TW_SYNC_ALL };

static void beat(tw_chunk *chunk)
{
    Tally *tallies = tw_write(chunk, Tally);
    Walk *walks = tw_write(chunk, Walk);
    const Stick *sticks = tw_read(chunk, Stick);
    for (uint32_t i = 0; i < chunk->count; i++) {
        Tally *each = &tallies[i];
        each->chain = next_chain(each->chain, each->pings);
        each->edition = EDITION;
        walks[i].x += sticks[i].x;
        tw_event_send(chunk->world, chunk->entities[i], &Beat_component,
                      &(Beat){ ++each->beats, each->pings, each->chain });
    }
}

static void setup(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .tick_rate = 60, .grace_seconds = 120 });
    tw_system_add(world, beat, .terms = TW_TERMS(TW_WRITE(Tally), TW_WRITE(Walk), TW_READ(Stick)));
}

/* Only a player with the token starts lucky. */
static void join(tw_world *world, tw_entity player)
{
    tw_set(world, player, Tally, .luck = strcmp(tw_login_get(world)->token, TALLY_TOKEN) == 0);
    tw_add(world, player, Walk);
}

/* Each ping adds one to a score of its own, so a call that is made twice leaves a two. */
static void hear(tw_world *world, tw_entity player, const Ping *ping)
{
    Tally tally = *tw_get(world, player, Tally);
    ++*(ping->number == tally.pings + 1 ? &tally.pings : &tally.wrong_pings);
    char key[TW_MAX_NAME + 40];
    snprintf(key, sizeof key, "%s %" PRIx64 " %u", tw_session_name(world), player, ++tally.calls);
    tw_component_set(world, player, &Tally_component, &tally);
    tw_entity call = tw_store(world, .action = TW_STORE_ADD_SCORE, .collection = "pings",
                              .key = key, .score = 1);
    tw_set(world, call, Caller, player);
}

static void reply(tw_world *world, const tw_reply *received)
{
    tw_entity player = tw_get(world, received->call, Caller)->player;
    if (!tw_has(world, player, Tally))
        return;
    Tally tally = *tw_get(world, player, Tally);
    tally.replies++;
    tw_component_set(world, player, &Tally_component, &tally);
}

static void event(tw_world *world, const tw_event *received)
{
    const Mischief *mischief = tw_event_as(received, Mischief);
    if (!mischief) {
        hear(world, received->player, tw_event_as(received, Ping));
    } else if (mischief->kind == MISCHIEF_CRASH) {
        abort();
    } else if (mischief->kind == MISCHIEF_HANG) {
        while (access("release", F_OK) != 0)
            poll(NULL, 0, 10);
    } else {
        char line[64];
        snprintf(line, sizeof line, "stamped on tick %" PRIu64, tw_world_tick(world) + 1);
        tw_log(world, line);
        tw_set(world, received->player, Stamp, getpid());
    }
}

static void depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    (void)player, (void)cause;
    tw_log(world, "a player departs");
}

TW_GAME(.name = "tally", .input = &Stick_component,
        .components = TW_COMPONENTS(&Tally_component, &Caller_component, &Stamp_component,
                                    &Stick_component, &Walk_component),
        .client_events = TW_COMPONENTS(&Ping_component, &Mischief_component),
        .server_events = TW_COMPONENTS(&Beat_component), .setup = setup, .join = join,
        .event = event, .reply = reply, .depart = depart);
