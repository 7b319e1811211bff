#include "tools/bot/chatter.h"

#include "common/base/random.h"
#include "common/cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool chatter_add(chatter *self, const char *text, error *problem)
{
    size_t length = strcspn(text, "=");
    if (!text[length] || length == 0 || length > TW_MAX_NAME)
        return error_fail(problem, "expected NAME=RATE");
    if (self->count == CHATTER_MAX_KINDS)
        return error_fail(problem, "at most %d may be given", CHATTER_MAX_KINDS);

    chatter_kind *added = &self->kinds[self->count++];
    memcpy(added->name, text, length);
    const option_spec rate = { .number = &added->per_second, .max = CHATTER_MAX_PER_SECOND };
    if (!option_assign(&rate, text + length + 1, problem))
        return false;

    double total = 0;
    for (uint32_t i = 0; i < self->count; i++)
        total += self->kinds[i].per_second;
    return total <= CHATTER_MAX_PER_SECOND ||
           error_fail(problem, "a server takes %d a second in all", CHATTER_MAX_PER_SECOND);
}

static bool send_one(tw_client *client, pilot *hand, const tw_component *kind, error *problem)
{
    void *data = calloc(1, kind->size + 1);
    if (!data)
        return error_fail(problem, "the bot ran out of memory");
    pilot_steer(hand, kind, data, 1);
    bool queued = tw_client_send_event(client, kind, data);
    free(data);
    return queued || error_fail(problem, "%s", tw_client_error(client));
}

bool chatter_send(const chatter *self, tw_client *client, pilot *hand, double seconds,
                  uint64_t *sent, error *problem)
{
    for (const chatter_kind *each = self->kinds; each < self->kinds + self->count; each++) {
        const tw_component *kind = tw_client_event_named(client, each->name);
        if (!kind)
            return error_fail(problem, "the game has no client event named '%s'", each->name);

        /* A fraction is a chance. No more than a second of an outage is made up for. */
        double expected = each->per_second * fmin(seconds, 1);
        for (int due = (int)(expected + random_between(&hand->random, 0, 1)); due > 0; due--) {
            if (!send_one(client, hand, kind, problem))
                return false;
            ++*sent;
        }
    }
    return true;
}
