/* Checkpoints and steps, within one process. tests/simulation/crashes.c checks that they are exact.
 */
#include "common/base/random.h"
#include "server/calls/game_message.h"
#include "server/saves/retained.h"
#include "server/session/replay/edits.h"
#include "tests/sim/recovery.h"
#include "tests/sim/rig.h"
#include "tests/simulation/chaos_game.h"

#include <criterion/criterion.h>

static rig *server;
static recovery journal;
static error problem;

static void finish(void)
{
    rig_destroy(server);
    recovery_free(&journal);
}

TestSuite(replay, .fini = finish);

static void record(tw_game game, const char *const *settings)
{
    server = rig_create(&(rig_options){ .game = game, .settings = settings, .seed = 1 }, &problem);
    cr_assert(server, "%s", problem.text);
    recovery_checkpoint(&journal, rig_session(server));
}

static session *replay(tw_game game)
{
    game.description_size = sizeof game;
    game.name = "rig";
    return recovery_replay(&journal, (session_config){ .game = &game }, &problem);
}

static void expect_same(tw_game game)
{
    session *replayed = replay(game);
    cr_assert(replayed, "%s", problem.text);
    cr_expect_eq(tw_world_hash(session_world(replayed)), tw_world_hash(rig_world(server)));
    session_destroy(replayed);
}

/* State in a global. */

typedef struct Note {
    uint8_t level;
    uint32_t number;
    char text[12];
} Note;

static const tw_field note_fields[] = { { TW_FIELD(Note, level) }, { TW_FIELD(Note, number) } };
static const tw_field text_fields[] = { { TW_FIELD(Note, text) } };
static const tw_component Note_component = { TW_COMPONENT(Note, note_fields) };
static const tw_component Text_component = { TW_DESCRIBE_("Text", text_fields, 1, sizeof(Note),
                                                          4) };
static const tw_relation Likes = { TW_RELATION(Likes) };

static enum { NOTHING, VALUE, PADDING, REMOVAL, PAIR, RANDOM } mischief;

static void spawn_note(tw_world *world)
{
    tw_spawn(world, TW_WITH(Note, .level = 1), { &Text_component, &(Note){ .text = "ab" } });
}

static void misbehave(tw_chunk *chunk)
{
    tw_world *world = chunk->world;
    tw_entity note = chunk->entities[0];
    if (tw_world_tick(world) != 5)
        return;
    if (mischief == VALUE)
        tw_get_mut(world, note, Note)->number++;
    if (mischief == PADDING) {
        ((char *)tw_get_mut(world, note, Note))[1] = 7;
        ((Note *)tw_component_get_mut(world, note, &Text_component))->text[5] = 'x';
    }
    if (mischief == REMOVAL)
        tw_component_remove(world, note, &Text_component);
    if (mischief == PAIR)
        tw_pair_add(world, note, &Likes, note);
    if (mischief == RANDOM)
        tw_random(world);
}

static void add_mischief(tw_world *world)
{
    tw_system_add(world, misbehave, .terms = TW_TERMS(TW_HAS(Note)));
}

Test(replay, names_the_first_tick_and_part_that_differ)
{
    const tw_game game = { .components = TW_COMPONENTS(&Note_component, &Text_component),
                           .relations = TW_RELATIONS(&Likes),
                           .setup = add_mischief,
                           .start = spawn_note };
    record(game, NULL);
    rig_run(server, 8);
    const char *const findings[] = {
        [VALUE] = "tick 5 differs in Note",
        [REMOVAL] = "tick 5 differs in Text",
        [PAIR] = "tick 5 differs in Likes",
        [RANDOM] = "tick 5 differs in the entity ids or the random numbers",
    };
    for (mischief = NOTHING; mischief <= RANDOM; mischief++) {
        if (!findings[mischief]) {
            expect_same(game);
            continue;
        }
        cr_assert_null(replay(game));
        cr_expect_str_eq(problem.text, findings[mischief]);
    }
}

static const tw_component Shorter_component = { TW_DESCRIBE_("Note", note_fields + 1, 1,
                                                             sizeof(Note), 4) };
static uint32_t removals;

static void count_removal(const tw_notice *notice)
{
    (void)notice;
    removals++;
}

static void observe_removals(tw_world *world)
{
    tw_observe(world, .component = &Shorter_component, .on_remove = count_removal);
}

static void expect_a_lost_field_to_be_retained(void)
{
    removals = 0;
    session *replayed =
        replay((tw_game){ .components = TW_COMPONENTS(&Shorter_component, &Text_component),
                          .setup = observe_removals });
    cr_assert(replayed, "%s", problem.text);
    tw_world *world = session_world(replayed);
    cr_expect_not(retained_is_empty(world));
    tw_remove(world, tw_single(world, Shorter), Shorter);
    cr_expect(retained_is_empty(world));
    cr_expect_eq(removals, 1);
    session_destroy(replayed);
}

/* A new session's save is restored once, after `setup`. Any other is also restored before that. */
Test(replay, retains_a_field_that_the_code_has_lost)
{
    const tw_game game = { .components = TW_COMPONENTS(&Note_component, &Text_component),
                           .start = spawn_note };
    record(game, NULL);
    expect_a_lost_field_to_be_retained();
    rig_step(server);
    recovery_checkpoint(&journal, rig_session(server));
    expect_a_lost_field_to_be_retained();
}

static void note_alignment(tw_world *world, const tw_message *received)
{
    cr_expect_eq((uintptr_t)received->data % 64, 0);
    tw_spawn(world, TW_WITH(Note, .level = 1));
}

Test(replay, gives_a_message_the_alignment_of_its_struct)
{
    static const tw_component aligned = { TW_DESCRIBE_("Aligned", note_fields, 2, 64, 64) };
    const tw_game game = { .components = TW_COMPONENTS(&Note_component),
                           .messages = TW_COMPONENTS(&aligned),
                           .message = note_alignment };
    record(game, NULL);
    control_writer writer = { 0 };
    game_message_write(&writer, &(game_message){ "", "", "Aligned", "{}" });
    message item = control_as_message(&writer);
    item.kind = MESSAGE_GAME;
    for (int i = 0; i < 8; i++)
        rig_add_to_inbox(server, &item);
    control_writer_free(&writer);
    rig_step(server);
    cr_expect_eq(tw_count(rig_world(server), Note), 8);
    expect_same(game);
}

static void greet_one(tw_chunk *chunk)
{
    if (tw_world_tick(chunk->world) == 9)
        tw_send(chunk->world, chunk->entities[mischief == VALUE], Note, .level = 1);
}

static void add_greeting(tw_world *world)
{
    tw_system_add(world, greet_one, .terms = TW_TERMS(TW_HAS(tw_player)));
}

Test(replay, finds_an_event_that_goes_to_another_player)
{
    const tw_game game = { .server_events = TW_COMPONENTS(&Note_component), .setup = add_greeting };
    record(game, NULL);
    rig_join(server, &(rig_client_options){ .id = "ann" });
    rig_join(server, &(rig_client_options){ .id = "bob" });
    rig_run(server, 10);
    expect_same(game);
    mischief = VALUE;
    cr_assert_null(replay(game));
    cr_expect_str_eq(problem.text, "tick 9 differs in the events");
}

/* Tokens. */

static const char *ask_password(tw_world *world, const tw_player *who)
{
    (void)who;
    return strcmp(tw_login_get(world)->token, "sesame") == 0 ? NULL : "wrong password";
}

static void log_in(uint32_t connection, const char *token)
{
    join_request request = { .login = connection, .max_packet_size = 1000 };
    snprintf(request.details.token, sizeof request.details.token, "%s", token);
    message_batch inbox = { 0 }, outbox = { 0 };
    cr_assert(join_write(&inbox, connection, 0, &request));
    cr_assert(session_tick(rig_session(server), 0, &inbox, &outbox, &problem));
    message_batch_free(&inbox);
    message_batch_free(&outbox);
}

static bool holds(const byte_array *bytes, const char *text)
{
    return memmem(bytes->items, bytes->count, text, strlen(text));
}

Test(replay, keeps_tokens_out_of_the_steps_and_needs_none)
{
    const tw_game game = { .admit = ask_password };
    record(game, NULL);
    log_in(1, "barley");
    log_in(2, "sesame");
    cr_assert_eq(session_statistics(rig_session(server)).players, 1);
    cr_expect(!holds(&journal.record.steps, "sesame") && holds(&journal.record.secrets, "sesame"));
    expect_same(game);
    journal.record.secrets.count = 0;
    expect_same(game);
}

/* What replication decides. */

static uint8_t last_packet[2000];
static size_t last_size;

static bool keep_packet(void *context, rig_direction direction, const message *item)
{
    (void)context;
    if (direction == RIG_UP && item->kind == MESSAGE_UNRELIABLE)
        memcpy(last_packet, item->data, last_size = item->size);
    return true;
}

Test(replay, repeats_a_stall_and_a_malformed_input)
{
    const tw_game game = { .components = TW_COMPONENTS(&Helm_component), .input = &Helm_component };
    record(game, NULL);
    rig_client *stalled = rig_join(server, &(rig_client_options){ .id = "ann" });
    rig_client *rude = rig_join(
        server, &(rig_client_options){ .client.components = game.components, .tap = keep_packet });
    for (int i = 0; i < 10; i++) {
        tw_client_send_input(rig_mirror(rude), &Helm_component, &(Helm){ i });
        rig_step(server);
    }
    rig_set_stalled(stalled, true);
    rig_inject(rude, RIG_UP, MESSAGE_UNRELIABLE, last_packet, last_size + 9);
    rig_run(server, 320);
    session_stats stats = session_statistics(rig_session(server));
    cr_assert(stats.players == 0 && stats.away == 1);
    expect_same(game);
}

/* Files that are wrong, although their checksums are right. */

static void damage(uint8_t *bytes, size_t size, uint64_t *rng)
{
    for (uint32_t count = 1 + random_below(rng, 3); count > 0; count--)
        bytes[random_below(rng, (uint32_t)size)] ^= (uint8_t)(1U << random_below(rng, 8));
}

static void count_steps(tw_chunk *chunk)
{
    tw_hit hits[2];
    tw_spatial_search(chunk->world, hits, 2, .radius = 50);
    tw_rewind_search(chunk->world, chunk->entities[0], hits, 2, .radius = 50);
}

/* The game itself trusts its world, so only its components are used. */
static void set_up_plain(tw_world *world)
{
    tw_system_add(world, count_steps, .terms = TW_TERMS(TW_HAS(Spot)));
}

static void ignore_timer(tw_world *world, tw_entity timer)
{
    (void)world, (void)timer;
}

Test(replay, survives_any_damage)
{
    record(CHAOS_GAME, TW_SETTINGS("crowd=12"));
    rig_client *client = rig_join(server, &(rig_client_options){ .id = "ann" });
    rig_run(server, 60);
    recovery_checkpoint(&journal, rig_session(server));
    rig_join(server, &(rig_client_options){ .id = "bob" });
    cr_assert(session_raise_event(rig_session(server), &Count_component, &(Count){ 1 }));
    rig_lose(client);
    rig_run(server, 6);

    const tw_game game = { .components = CHAOS_GAME.components,
                           .relations = CHAOS_GAME.relations,
                           .position = CHAOS_GAME.position,
                           .input = CHAOS_GAME.input,
                           .client_events = CHAOS_GAME.client_events,
                           .setup = set_up_plain,
                           .timer = ignore_timer };
    const char *rounds = getenv("TICKWIRE_DAMAGE_ROUNDS");
    uint64_t rng = 1;
    uint32_t refusals = 0;
    for (long round = rounds ? strtol(rounds, NULL, 10) : 300; round > 0; round--) {
        uint64_t same = rng;
        byte_array *part = round % 2 ? &journal.exact : &journal.record.steps;
        damage(part->items, part->count, &rng);
        refusals += !recovery_run_to_the_end(&journal, game);
        damage(part->items, part->count, &same);
    }
    cr_expect_gt(refusals, 0);
}
