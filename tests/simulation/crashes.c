#include "tests/simulation/crashes.h"

#include "server/calls/game_message.h"
#include "server/session/replay/edits.h"
#include "tests/sim/recovery.h"
#include "tests/simulation/bad_link.h"
#include "tests/simulation/chaos_game.h"
#include "tests/simulation/draw.h"

#include <inttypes.h>

enum { PEERS = 3, SETTLE_TICKS = 900 };

typedef struct peer {
    rig_client *connection;
    bad_link link;
    uint32_t sent, received, payloads;
    bool is_lost;
    const char *fault;
} peer;

typedef struct crash_run {
    uint64_t rng;
    rig *server;
    peer peers[PEERS];
    recovery journal;
    const executor *const *pools;
    tally *counts;
} crash_run;

static bool is_payload(const tw_payload *payload, uint32_t number)
{
    bool is_right = payload->size == chaos_payload_size(number);
    for (size_t at = 0; is_right && at < payload->size; at++)
        is_right = ((const uint8_t *)payload->bytes)[at] == chaos_payload_byte(number, at);
    return is_right;
}

static void run_frame(void *context, tw_client *client)
{
    peer *self = context;
    if (rig_state(self->connection) == TW_CLOSED)
        self->fault = tw_client_error(client);
    for (const tw_change *change; (change = tw_client_next_change(client));) {
        const Count *count = tw_change_as(change, Count);
        if (count && count->number != self->received++)
            self->fault = "an event was lost or repeated";
        if (change->kind == TW_PAYLOAD && !is_payload(change->data, self->payloads++))
            self->fault = "a payload was lost, repeated or damaged";
    }
}

static void join(crash_run *self, peer *added)
{
    static const tw_component *const structs[] = { &Helm_component, &Count_component, NULL };
    char id[] = { (char)('a' + (added - self->peers)), '\0' };
    added->link = bad_link_make(random_next(&self->rng), 30);
    rig_client_options options = {
        .client.components = structs, .id = id, .frame = run_frame, .context = added
    };
    added->connection = rig_join(self->server, &options);
    must(rig_await_welcome(added->connection));
}

static void step_peer(crash_run *self, peer *of)
{
    tw_client *client = rig_mirror(of->connection);
    bad_link_step(&of->link, of->connection);
    if (of->is_lost ? one_in(&self->rng, 3) : one_in(&self->rng, 80)) {
        (of->is_lost ? rig_resume : rig_lose)(of->connection);
        of->is_lost = !of->is_lost;
    }
    if (one_in(&self->rng, 4))
        tw_client_send_input(client, &Helm_component, &(Helm){ PICK(&self->rng, int, 0, -1, 900) });
    if (one_in(&self->rng, 6))
        of->sent += one_in(&self->rng, 2) ? tw_client_send(client, Count, of->sent)
                                          : tw_client_request(client, Count, of->sent) != 0;
}

static void edit_world(crash_run *self)
{
    Spot spot = { .x = (float)random_below(&self->rng, 9) };
    Count count = { random_below(&self->rng, 9) };
    tw_entity player = rig_player(self->peers[0].connection);
    edit change =
        PICK(&self->rng, edit, { EDIT_SPAWN, .parts = { { &Spot_component, &spot } } },
             { EDIT_CHANGE, player, "ada", { { &Spot_component, &spot } }, .has_name = true },
             { EDIT_DESPAWN, .entity = 1 }, /* which the world refuses */
             { EDIT_EVENT, .parts = { { &Count_component, &count } } },
             { EDIT_MESSAGE, .parts = { { &Count_component, &count } } });
    must(session_edit(rig_session(self->server), &change, &(error){ 0 }) ==
         (change.kind != EDIT_DESPAWN));
}

static void send_game_message(crash_run *self)
{
    control_writer writer = { 0 };
    game_message_write(&writer, &(game_message){ .sender = "other",
                                                 .topic = "news",
                                                 .kind = "Count",
                                                 .value = "{\"number\": 4}" });
    message item = control_as_message(&writer);
    item.kind = MESSAGE_GAME;
    rig_add_to_inbox(self->server, &item);
    control_writer_free(&writer);
}

/* These checks do not rely on the hashes of the steps. */
static session *recover_on(crash_run *self, const executor *pool, error *problem)
{
    tw_world *crashed = rig_world(self->server);
    session *recovered = recovery_replay(
        &self->journal, (session_config){ .game = &CHAOS_GAME, .executor = pool }, problem);
    if (!recovered || (tw_world_hash(session_world(recovered)) == tw_world_hash(crashed) &&
                       recovery_rows_are_equal(session_world(recovered), crashed)))
        return recovered;
    error_set(problem, "the recovered world is not the one that crashed");
    session_destroy(recovered);
    return NULL;
}

static bool crash(crash_run *self, error *problem)
{
    session *recovered = NULL;
    for (uint32_t i = 0, first = random_below(&self->rng, CRASH_POOLS); i < CRASH_POOLS; i++) {
        session_destroy(recovered);
        if (!(recovered = recover_on(self, self->pools[(first + i) % CRASH_POOLS], problem)))
            return false;
    }
    rig_crash(self->server, recovered);
    must(session_record_start(recovered, &self->journal.record, problem) &&
         session_go_live(recovered, random_next(&self->rng), problem));
    for (peer *each = self->peers; each < self->peers + PEERS; each++)
        each->is_lost = true;
    self->counts->crashes++;
    return true;
}

static bool play(crash_run *self, error *problem)
{
    while (tw_world_tick(rig_world(self->server)) < CHAOS_PLAY_TICKS) {
        for (peer *each = self->peers; each < self->peers + PEERS; each++)
            step_peer(self, each);
        if (one_in(&self->rng, 6))
            edit_world(self);
        if (one_in(&self->rng, 6))
            send_game_message(self);
        if (one_in(&self->rng, 15))
            recovery_checkpoint(&self->journal, rig_session(self->server));
        if (one_in(&self->rng, 30) && !crash(self, problem))
            return false;
        rig_step(self->server);
    }
    return true;
}

static const char *outstanding(crash_run *self, const peer *of)
{
    const Account *account = tw_get(rig_world(self->server), rig_player(of->connection), Account);
    if (!account || account->is_out_of_order)
        return "the game missed its events, or got one twice";
    if (account->sent != of->received || account->received != of->sent)
        return "an event never arrived";
    return account->payloads != of->payloads ? "a payload never arrived" : NULL;
}

static bool settle(crash_run *self, error *problem)
{
    for (peer *each = self->peers; each < self->peers + PEERS; each++) {
        bad_link_clear(each->connection);
        if (each->is_lost)
            rig_resume(each->connection);
    }
    uint32_t left = SETTLE_TICKS;
    for (peer *each = self->peers; each < self->peers + PEERS; each++) {
        for (; left && !each->fault && outstanding(self, each); left--)
            rig_step(self->server);
        const char *fault = each->fault ? each->fault : outstanding(self, each);
        if (fault)
            return error_fail(problem, "client %d: %s", (int)(each - self->peers), fault);
    }
    return true;
}

bool crashes_seed(uint64_t seed, const executor *const pools[CRASH_POOLS], tally *counts,
                  error *problem)
{
    crash_run self = { .rng = random_mix(seed ^ 0xc4a5), .pools = pools, .counts = counts };
    const char *settings[] = { PICK(&self.rng, char *, "crowd=20", "crowd=60", "crowd=280"),
                               PICK(&self.rng, char *, "interval=1", "interval=3"),
                               PICK(&self.rng, char *, "late=0", "late=0", "late=1"), NULL };
    self.server = rig_create(
        &(rig_options){ .game = CHAOS_GAME, .settings = settings, .seed = seed, .name = "chaos" },
        problem);
    if (!self.server)
        return false;

    bool records_from_start = one_in(&self.rng, 2);
    if (records_from_start)
        recovery_checkpoint(&self.journal, rig_session(self.server));
    for (peer *each = self.peers; each < self.peers + PEERS; each++)
        join(&self, each);
    if (!records_from_start)
        recovery_checkpoint(&self.journal, rig_session(self.server));
    bool passed = play(&self, problem) && settle(&self, problem);
    if (!passed)
        error_set(problem, "on tick %" PRIu64 " of the crashes, %s",
                  tw_world_tick(rig_world(self.server)), problem->text);
    rig_destroy(self.server);
    recovery_free(&self.journal);
    return passed;
}
