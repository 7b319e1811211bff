/* Scores and ranks. */
#include "common/base/random.h"
#include "tests/store/fixture.h"

TestSuite(leaderboard, .init = store_set_up, .fini = store_tear_down);

static const char *top_keys(const char *collection)
{
    static char keys[64];
    const tw_reply *page = expect_success(TRY(TW_STORE_TOP, collection));
    for (uint32_t i = 0; i < page->row_count; i++)
        keys[i] = *page->rows[i]->key;
    keys[page->row_count] = '\0';
    return keys;
}

Test(leaderboard, a_tie_goes_to_whoever_had_the_score_first)
{
    DO(TW_STORE_SET_SCORE, "wins", "c", .score = 5);
    DO(TW_STORE_SET_SCORE, "wins", "a", .score = 2);
    cr_assert_eq(DO(TW_STORE_BEST_SCORE, "wins", "b", .score = 5)->rank, 2);
    cr_assert_eq(DO(TW_STORE_ADD_SCORE, "wins", "a", .score = 3)->rank, 3);
    DO(TW_STORE_SET_SCORE, "wins", "c", .score = 5);
    DO(TW_STORE_PUT, "wins", "b", "\"Bob\"");
    DO(TW_STORE_PUT, "wins", "d", "\"no score\"");
    cr_assert_str_eq(top_keys("wins"), "cba");
}

Test(leaderboard, the_best_score_keeps_its_value)
{
    cr_assert_str_eq(DO(TW_STORE_BEST_SCORE, "laps", "bob", .score = -70)->value, "null");
    uint64_t version = DO(TW_STORE_BEST_SCORE, "laps", "ann", "\"red\"", .score = -61)->version;
    const tw_row *kept = DO(TW_STORE_BEST_SCORE, "laps", "ann", "\"blue\"", .score = -65);
    cr_assert(kept->score == -61 && kept->version == version && kept->rank == 1);
    cr_assert_str_eq(kept->value, "\"red\"");
    cr_assert_str_eq(DO(TW_STORE_ADD_SCORE, "laps", "ann", .score = 1)->value, "\"red\"");
}

Test(leaderboard, a_score_cannot_overflow)
{
    const int64_t most = (INT64_C(1) << 53) - 1;
    cr_assert_eq(DO(TW_STORE_ADD_SCORE, "c", "k", .score = most)->score, most);
    expect_failure(TRY(TW_STORE_ADD_SCORE, "c", "k", .score = 1), "a score must be from");
    expect_failure(TRY(TW_STORE_ADD_SCORE, "c", "k", .score = INT64_MAX), "a score must be from");
    expect_failure(TRY(TW_STORE_SET_SCORE, "c", "k", .score = INT64_MIN), "a score must be from");
    cr_assert_eq(DO(TW_STORE_SET_SCORE, "c", "k", .score = -most)->score, -most);
    cr_assert_eq(expect_success(TRY(TW_STORE_TOP, "c", .first_rank = UINT64_MAX))->row_count, 0);
}

enum { MAX_PLAYERS = 6000, BATCH = 250 };

typedef struct player {
    char key[8];
    int64_t score;
    uint64_t since; /* zero if it has no score */
} player;

static player model[MAX_PLAYERS];

static uint64_t model_rank(const player *own)
{
    uint64_t rank = 1;
    for (const player *other = model; other < model + backend_players; other++)
        rank += other->since && (other->score > own->score ||
                                 (other->score == own->score && other->since < own->since));
    return own->since ? rank : 0;
}

static void model_apply(player *own, const tw_store_step *step)
{
    static uint64_t now;
    int64_t score = step->score + (step->action == TW_STORE_ADD_SCORE ? own->score : 0);
    if (step->action == TW_STORE_DELETE)
        own->since = 0, own->score = 0;
    else if (!own->since ||
             (step->action == TW_STORE_BEST_SCORE ? score > own->score : score != own->score))
        own->score = score, own->since = ++now;
}

static void expect_row(const tw_row *row)
{
    const player *own = &model[strtoul(row->key, NULL, 10)];
    if (row->score != own->score || row->rank != model_rank(own))
        cr_assert_fail("%s has rank %lu, and not %lu", row->key, row->rank, model_rank(own));
}

static void expect_page(uint64_t first_rank)
{
    uint64_t count = 0;
    for (size_t i = 0; i < backend_players; i++)
        count += model[i].since != 0;
    uint64_t left = first_rank > count ? 0 : count - first_rank + 1;
    const tw_reply *page = TRY(TW_STORE_TOP, "c", .first_rank = first_rank, .limit = 20);
    cr_assert_eq(expect_success(page)->row_count, left < 20 ? left : 20);
    for (uint32_t i = 0; i < page->row_count; i++)
        expect_row(page->rows[i]);
}

/* Gives each player one step. There are few scores, so that ties run across ranges. */
static void play_round(uint64_t round, uint64_t deleted_percent)
{
    for (size_t first = 0; first < backend_players; first += BATCH) {
        tw_store_step steps[BATCH];
        for (size_t i = 0; i < BATCH; i++) {
            uint64_t dice = random_mix(round * backend_players + first + i);
            player *own = &model[first + i];
            snprintf(own->key, sizeof own->key, "%zu", first + i);
            bool deletes = dice % 100 < deleted_percent;
            steps[i] =
                (tw_store_step){ deletes ? TW_STORE_DELETE : TW_STORE_SET_SCORE + (dice >> 8) % 3,
                                 "c", own->key, .score = (int64_t)((dice >> 16) % 4) - 1 };
            model_apply(own, &steps[i]);
        }
        expect_row(expect_success(store_await(store_start(0, steps, BATCH)))->rows[BATCH - 1]);
        for (size_t i = 0; i < 10; i++)
            expect_row(DO(TW_STORE_GET, "c", model[random_mix(first + i) % (first + BATCH)].key));
        expect_page(1 + random_mix(round + first) % backend_players);
    }
    expect_page(1);
}

Test(leaderboard, ranks_agree_with_a_plain_count_as_it_grows_and_shrinks)
{
    DO(TW_STORE_SET_SCORE, "b", "neighbour", .score = 9);
    DO(TW_STORE_SET_SCORE, "d", "neighbour", .score = 9);
    const uint64_t deleted_percents[] = { 0, 5, 85, 100, 50 };
    for (size_t i = 0; i < COUNT_OF(deleted_percents); i++)
        play_round(i, deleted_percents[i]);
    cr_assert_str_eq(top_keys("d"), "n");
}
