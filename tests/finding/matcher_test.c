/* The matcher, against what any match must satisfy and against a search of all subsets. */
#include "common/base/array.h"
#include "common/base/random.h"
#include "server/directory/matcher.h"

#include <criterion/criterion.h>
#include <math.h>

#define PARTY(party_size, party_skill, since)                               \
    {                                                                       \
        party_size, party_skill, 100, since, .deadline_ms = (since) + 30000 \
    }

static void expect_matches(match_party *parties, uint32_t count, match_rules rules,
                           const char *expected)
{
    char found[32] = "";
    for (uint32_t i = 0; i < count; i++)
        parties[i].match = 0;
    cr_assert(matcher_run(parties, count, &rules));
    for (uint32_t i = 0; i < count; i++)
        found[i] = (char)('0' + parties[i].match);
    cr_assert_str_eq(found, expected);
}

Test(matcher, the_oldest_gets_the_nearest_in_skill)
{
    match_party all[] = { PARTY(1, 60, 1), PARTY(1, 50, 0), PARTY(1, 61, 2), PARTY(1, 0, 3) };
    expect_matches(all, 4, (match_rules){ 2, 2, 3 }, "1122");
}

Test(matcher, a_range_widens_and_both_must_accept)
{
    match_party all[] = { PARTY(1, 0, 0), PARTY(1, 300, 1000) };
    expect_matches(all, 2, (match_rules){ 2, 2, 10999 }, "00");
    expect_matches(all, 2, (match_rules){ 2, 2, 11000 }, "11");
}

Test(matcher, a_smaller_match_starts_only_at_the_deadline)
{
    match_party all[] = { PARTY(2, 0, 0), PARTY(1, 0, 5) };
    expect_matches(all, 2, (match_rules){ 4, 3, 29999 }, "00");
    expect_matches(all, 2, (match_rules){ 4, 3, 30000 }, "11");
    expect_matches(all, 2, (match_rules){ 5, 4, 30000 }, "00");
}

enum { COUNT = 12 };

static void check_match(const match_party *all, uint32_t match, const match_rules *rules)
{
    uint32_t size = 0;
    for (const match_party *a = all; a < all + COUNT; a++) {
        size += a->match == match ? a->size : 0;
        for (const match_party *b = all; a->match == match && b < all + COUNT; b++)
            cr_assert(b->match != match ||
                      fabs(a->skill - b->skill) <= matcher_range(a, rules->now_ms));
    }
    cr_assert(size == 0 || size == rules->players, "a match has %u players", size);
}

static bool can_fill(const match_party *all, uint32_t count, uint32_t seats)
{
    return !seats || (count && (can_fill(all + 1, count - 1, seats) ||
                                (!all->match && all->size <= seats &&
                                 can_fill(all + 1, count - 1, seats - all->size))));
}

Test(matcher, random_queues_give_valid_matches_and_miss_none_among_equals)
{
    uint32_t matched = 0;
    for (uint64_t seed = 1; seed <= 1000; seed++) {
        uint64_t random = seed;
        bool are_equal = seed % 2;
        match_rules rules = { (uint32_t)random_between(&random, 1, 9), 1, 10000 };
        match_party all[COUNT];
        for (uint32_t i = 0; i < COUNT; i++)
            all[i] = (match_party)PARTY((uint32_t)random_between(&random, 1, rules.players),
                                        are_equal ? 7 : random_between(&random, 0, 600),
                                        (int64_t)random_between(&random, 0, 10000));
        cr_assert(matcher_run(all, COUNT, &rules));
        for (uint32_t i = 0; i < COUNT; i++) {
            check_match(all, i + 1, &rules);
            matched += all[i].match != 0;
        }
        cr_assert(!are_equal || !can_fill(all, COUNT, rules.players), "seed %d", (int)seed);
    }
    cr_assert_gt(matched, 5000);
}
