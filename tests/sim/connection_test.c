/* Both ends' connection layers on bad links and a virtual clock: the handshake, the cipher,
 * timeouts and resuming. Each test runs many seeds. */
#include "common/base/random.h"
#include "common/tickets/ticket.h"
#include "tests/sim/rig.h"

#include <criterion/criterion.h>

enum { SEEDS = 40, TICK_RATE = 20, GRACE_SECONDS = 30, CLIENTS = 3 };

typedef struct Count {
    uint32_t value;
} Count;

static const tw_field count_fields[] = { { TW_FIELD(Count, value) } };
static const tw_component Count_component = { TW_COMPONENT(Count, count_fields),
                                              .sync = TW_SYNC_ALL };
static const tw_component *const counts[] = { &Count_component, NULL };
static const ticket_secret secret = { TICKET_MIN_SECRET, "no secret, as this is only a test" };

/* The game keeps the last number that each player sent, and sends it back. */
static void on_event(tw_world *world, const tw_event *event)
{
    const Count *last = tw_get(world, event->player, Count), *next = event->data;
    cr_assert_eq(next->value, last ? last->value + 1 : 1);
    tw_set(world, event->player, Count, next->value);
    tw_send(world, event->player, Count, next->value);
}

typedef struct player {
    rig_client *client;
    tw_entity entity;
    uint32_t sent, echoed;
    bool sending;
} player;

static void play_frame(void *context, tw_client *client)
{
    player *self = context;
    for (const tw_change *change; (change = tw_client_next_change(client));)
        if (tw_change_as(change, Count))
            cr_assert_eq(tw_change_as(change, Count)->value, ++self->echoed);
    if (self->sending && self->sent < self->echoed + 20)
        self->sent += tw_client_send(client, Count, self->sent + 1);
}

static rig *open_server(uint64_t seed, bool needs_tickets)
{
    error problem;
    rig *server = rig_create(
        &(rig_options){ .game = { .components = counts,
                                  .server_events = counts,
                                  .client_events = counts,
                                  .event = on_event },
                        .session = { .tick_rate = TICK_RATE, .grace_seconds = GRACE_SECONDS },
                        .seed = seed,
                        .secret = needs_tickets ? &secret : NULL },
        &problem);
    cr_assert_not_null(server, "%s", problem.text);
    return server;
}

static const char *ticket_for(const char *name)
{
    static char ticket[TICKET_CAPACITY];
    ticket_request request = { name, RIG_AUDIENCE, .expires = RIG_START_UNIX_S + 20 };
    cr_assert(ticket_issue(&request, &secret, ticket, &(error){ 0 }));
    return ticket;
}

static void connect_player(rig *server, player *self, const char *ticket, uint64_t *random)
{
    link_conditions link = { .delay_us = random_below(random, 100000),
                             .jitter_us = random_below(random, 40000),
                             .loss = random_between(random, 0, 0.2),
                             .duplication = random_between(random, 0, 0.2) };
    *self = (player){ 0 };
    self->client = rig_join(
        server,
        &(rig_client_options){ .client = { .components = counts, .ticket = ticket, .verify = true },
                               .secure = true,
                               .link = link,
                               .frame = play_frame,
                               .context = self });
}

static void join_player(rig *server, player *self, const char *ticket, uint64_t *random)
{
    connect_player(server, self, ticket, random);
    cr_assert(rig_await_welcome(self->client), "%s", tw_client_error(rig_mirror(self->client)));
    self->entity = rig_player(self->client);
    self->sending = true;
}

static void set_outage(player *self, uint32_t directions)
{
    rig_set_outage(self->client, RIG_DOWN, directions & 1);
    rig_set_outage(self->client, RIG_UP, directions & 2);
}

/* Long enough, at times, for either end to give up on the connection. */
static void disturb(rig *server, player *victim, uint64_t *random)
{
    uint32_t ticks = random_below(random, 14 * TICK_RATE), kind = random_below(random, 5);
    if (kind == 4) {
        rig_pause_server(server, (uint64_t)ticks * 1000000 / TICK_RATE);
    } else {
        set_outage(victim, kind);
        rig_set_stalled(victim->client, kind == 0);
        rig_run(server, ticks);
        set_outage(victim, 0);
        rig_set_stalled(victim->client, false);
    }
    rig_run(server, 8 * TICK_RATE);
}

Test(connection, events_arrive_once_and_in_order_across_outages_and_resumes)
{
    uint32_t resumed = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t random = seed;
        rig *server = open_server(seed, seed % 2);
        player players[CLIENTS];
        for (int i = 0; i < CLIENTS; i++)
            join_player(server, &players[i],
                        seed % 2 ? ticket_for((char[]){ (char)('a' + i), 0 }) : NULL, &random);
        for (int round = 0; round < 3; round++)
            disturb(server, &players[random_below(&random, CLIENTS)], &random);
        for (int i = 0; i < CLIENTS; i++)
            players[i].sending = false;
        rig_run(server, 8 * TICK_RATE);

        for (player *each = players; each < players + CLIENTS; each++) {
            tw_client *mirror = rig_mirror(each->client);
            cr_assert_eq(rig_state(each->client), TW_CONNECTED, "seed %d: %s", (int)seed,
                         tw_client_error(mirror));
            cr_assert(rig_player(each->client) == each->entity && each->sent > 0, "seed %d",
                      (int)seed);
            cr_assert_eq(each->echoed, each->sent, "seed %d", (int)seed);
            cr_assert_eq(tw_client_get(mirror, each->entity, Count)->value, each->sent);
            cr_assert_eq(tw_client_get_status(mirror)->mismatches, 0);
        }
        resumed += strstr(rig_log(server), " resumed as ") != NULL;
        rig_destroy(server);
    }
    cr_assert_gt(resumed, SEEDS / 4);
}

Test(connection, a_client_gives_up_only_once_its_player_slot_has_expired)
{
    uint64_t random = 1;
    rig *server = open_server(1, false);
    player ann;
    join_player(server, &ann, NULL, &random);
    set_outage(&ann, 3);
    rig_run(server, GRACE_SECONDS * TICK_RATE);
    cr_assert_eq(rig_state(ann.client), TW_RESUMING);
    cr_assert(tw_has(rig_world(server), ann.entity, tw_away));
    rig_run(server, 15 * TICK_RATE);
    cr_assert_eq(tw_client_get_status(rig_mirror(ann.client))->cause, TW_CAUSE_UNREACHABLE);
    cr_assert_not(tw_alive(rig_world(server), ann.entity));
    rig_destroy(server);
}

Test(connection, a_quit_frees_the_player_at_once)
{
    rig *server = open_server(1, false);
    rig_client *ann = rig_join(server, &(rig_client_options){ .secure = true });
    cr_assert(rig_await_welcome(ann));
    rig_leave(ann);
    rig_run(server, 2);
    cr_assert_eq(tw_count(rig_world(server), tw_player), 0);
    rig_destroy(server);
}

static void expect_refused(rig *server, const char *ticket, const char *words, uint64_t *random)
{
    player refused;
    connect_player(server, &refused, ticket, random);
    cr_assert_not(rig_await_welcome(refused.client));
    const tw_client *mirror = rig_mirror(refused.client);
    cr_assert_not_null(strstr(tw_client_error(mirror), words), "%s", tw_client_error(mirror));
    cr_assert_eq(tw_client_get_status(mirror)->cause, TW_CAUSE_TICKET);
}

Test(connection, a_refusal_gives_its_reason_on_any_link)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t random = seed;
        rig *server = open_server(seed, true);
        const char *ticket = ticket_for("ann");
        player ann;
        join_player(server, &ann, ticket, &random);
        expect_refused(server, ticket, "used already", &random);
        expect_refused(server, NULL, "needs a ticket", &random);
        rig_run(server, 20 * TICK_RATE);
        expect_refused(server, ticket_for("bob"), "expired", &random);
        cr_assert_eq(rig_state(ann.client), TW_CONNECTED);
        rig_destroy(server);
    }
}
