#include "tests/simulation/exchange.h"

#include "server/saves/save.h"
#include "tests/simulation/bad_link.h"
#include "tests/simulation/draw.h"
#include "tests/simulation/event_ledger.h"
#include "tests/simulation/payload_ledger.h"

#include <inttypes.h>

enum { PEERS = 2, SETTLE_SECONDS = 90, LAST_TICKS = 10 };

typedef struct peer {
    rig_client *connection;
    const tw_component *structs[PARCEL_KINDS + 1];
    bad_link link;
    uint32_t lost_ticks; /* until it resumes; zero unless it has lost its connection */
    event_ledger events;
    payload_ledger payloads;
} peer;

typedef struct exchange {
    uint64_t rng;
    rig_options options;
    rig *server;
    peer peers[PEERS];
    bool playing, failed;
    tally *counts;
    error *problem;
} exchange;

/* A game's callbacks take no context. */
static exchange *running;

static uint64_t tick_of(exchange *self)
{
    return tw_world_tick(rig_world(self->server));
}

/* Keeps the first fault that is not NULL. */
static void report(const peer *of, const char *fault)
{
    if (!fault || running->failed)
        return;
    running->failed = true;
    error_set(running->problem, "on tick %" PRIu64 " of the exchange, client %d: %s",
              tick_of(running), (int)(of - running->peers), fault);
}

static void on_event(tw_world *world, const tw_event *received)
{
    (void)world;
    for (peer *each = running->peers; each < running->peers + PEERS; each++)
        if (rig_player(each->connection) == received->player)
            report(each, event_ledger_check_event(&each->events, received));
}

static void send_down(tw_chunk *chunk)
{
    for (peer *each = running->peers; each < running->peers + PEERS; each++) {
        tw_entity player = rig_player(each->connection);
        report(each, event_ledger_answer(&each->events, chunk->world));
        if (running->playing && one_in(&running->rng, 4))
            report(each, event_ledger_send_down(&each->events, chunk->world, player));
        if (running->playing && one_in(&running->rng, 20))
            report(each, payload_ledger_send(&each->payloads, chunk->world, player));
    }
}

static void set_up_game(tw_world *world)
{
    must(tw_system_add(world, send_down));
}

static void run_frame(void *context, tw_client *client)
{
    peer *self = context;
    if (rig_state(self->connection) == TW_CLOSED)
        report(self, tw_client_error(client));
    for (const tw_change *change; (change = tw_client_next_change(client));) {
        if (change->kind == TW_PROGRESS || change->kind == TW_PAYLOAD)
            report(self, payload_ledger_check_change(&self->payloads, change));
        else if (change->kind >= TW_EVENT)
            report(self, event_ledger_check_change(&self->events, change, tick_of(running)));
    }
}

static void join(exchange *self, peer *added, bool ignores_requests)
{
    uint64_t *rng = &self->rng;
    bool outdated = one_in(rng, 2);
    for (parcel_kind kind = 0; kind < PARCEL_KINDS; kind++)
        added->structs[kind] = parcel_description(kind, outdated);
    added->link = bad_link_make(random_next(rng), self->options.session.tick_rate);
    rig_client_options options = { .client.components = added->structs,
                                   .link = bad_link_draw_conditions(&added->link),
                                   .frame = run_frame,
                                   .context = added };
    options.id = added == self->peers ? "ann" : "bob";
    options.max_packet_size = PICK(rng, uint32_t, 0, 0, 500, 777);
    added->connection = rig_join(self->server, &options);
    added->payloads.rng = random_next(rng);
    added->events = (event_ledger){ .rng = random_next(rng),
                                    .client = rig_mirror(added->connection),
                                    .counts = self->counts,
                                    .outdated = outdated,
                                    .ignores_requests = ignores_requests };
    tw_client_set_mode(added->events.client, one_in(rng, 2) ? TW_INTERPOLATE : 0);
}

static bool carry_over(tw_world *old, tw_world *fresh, error *problem)
{
    save_bytes bytes = { 0 };
    save saved;
    must(save_capture(old, &(save_label){ .game = "rig" }, &bytes, problem));
    save_finish(&bytes);
    must(save_open(&saved, &bytes, problem) == SAVE_VALID);
    bool restored = save_restore(&saved, fresh, (save_listener){ 0 }, problem);
    save_close(&saved);
    return restored;
}

static void reload(exchange *self)
{
    if (one_in(&self->rng, 3) && !self->peers[0].events.schema_changed) {
        self->options.session.tick_rate *= 2; /* another tick rate is another schema */
        for (peer *each = self->peers; each < self->peers + PEERS; each++)
            each->events.schema_changed = true;
    }
    error problem;
    if (!rig_reload(self->server, &self->options, carry_over, &problem))
        report(self->peers, problem.text);
    self->counts->reloads++;
}

/* The server may or may not notice that the old connection is lost. */
static void step_connection(exchange *self, peer *of)
{
    bad_link_step(&of->link, of->connection);
    if (of->lost_ticks) {
        if (--of->lost_ticks == 0)
            rig_resume(of->connection);
    } else if (one_in(&self->rng, 40)) {
        self->counts->resumes++;
        of->lost_ticks = PICK(&self->rng, uint32_t, 0, 1, 3, 20);
        (of->lost_ticks ? rig_lose : rig_resume)(of->connection);
    }
}

static void play(exchange *self)
{
    self->playing = true;
    for (uint32_t left = PICK(&self->rng, uint32_t, 20, 40, 80); left && !self->failed; left--) {
        for (peer *each = self->peers; each < self->peers + PEERS; each++) {
            step_connection(self, each);
            if (one_in(&self->rng, 3))
                report(each, event_ledger_send_up(&each->events));
        }
        if (one_in(&self->rng, 50))
            reload(self);
        rig_step(self->server);
    }
    self->playing = false;
}

static const char *outstanding(const peer *self)
{
    const char *what = event_ledger_outstanding(&self->events);
    return what ? what : payload_ledger_outstanding(&self->payloads);
}

static void settle(exchange *self)
{
    for (peer *each = self->peers; each < self->peers + PEERS; each++) {
        bad_link_clear(each->connection);
        if (each->lost_ticks)
            rig_resume(each->connection);
    }
    uint32_t left = SETTLE_SECONDS * self->options.session.tick_rate;
    for (peer *each = self->peers; each < self->peers + PEERS; each++) {
        for (; left && !self->failed && outstanding(each); left--)
            rig_step(self->server);
        report(each, outstanding(each));
        self->counts->payloads += each->payloads.arrived;
    }
    rig_run(self->server, LAST_TICKS); /* in which nothing may come again */
}

bool exchange_seed(uint64_t seed, tally *counts, error *problem)
{
    const tw_component *components[] = { parcel_description(STOCK, false), NULL };
    const tw_component *events[] = { parcel_description(LETTER, false),
                                     parcel_description(RECEIPT, false), NULL };
    exchange self = { .rng = random_mix(~seed), .counts = counts, .problem = problem };
    self.options = (rig_options){ .game = { .components = components,
                                            .server_events = events,
                                            .client_events = events,
                                            .setup = set_up_game,
                                            .event = on_event },
                                  .seed = seed };
    /* Waiting for a request to time out takes many ticks, so few seeds do, at the lowest rate. */
    bool ignores_requests = one_in(&self.rng, 16);
    tw_session_options *session = &self.options.session;
    session->tick_rate = ignores_requests ? 15 : PICK(&self.rng, uint32_t, 15, 30, 60);
    session->snapshot_rate = session->tick_rate / PICK(&self.rng, uint32_t, 1, 1, 3);
    session->bytes_per_second = session->tick_rate * PICK(&self.rng, uint32_t, 1000, 8000);
    self.server = rig_create(&self.options, problem);
    if (!self.server)
        return false;

    running = &self;
    for (peer *each = self.peers; each < self.peers + PEERS; each++)
        join(&self, each, ignores_requests);
    for (peer *each = self.peers; each < self.peers + PEERS; each++)
        report(each, rig_await_welcome(each->connection) ? NULL : "it could not join");
    play(&self);
    settle(&self);

    rig_destroy(self.server);
    running = NULL;
    for (peer *each = self.peers; each < self.peers + PEERS; each++) {
        array_free(&each->events.up);
        array_free(&each->events.down);
    }
    return !self.failed;
}
