#include "tools/bot/player/event_rates.h"

#include "common/base/random.h"
#include "common/cli/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool event_rates_add(event_rates *self, const char *text, error *problem)
{
    size_t length = strcspn(text, "=");
    if (!text[length] || length == 0 || length > TW_MAX_NAME)
        return error_fail(problem, "expected NAME=RATE");
    if (self->count == EVENT_RATES_MAX)
        return error_fail(problem, "at most %d may be given", EVENT_RATES_MAX);

    event_rate *added = &self->rates[self->count++];
    memcpy(added->name, text, length);
    const option_spec rate = { .number = &added->per_second, .max = EVENTS_MAX_PER_SECOND };
    if (!option_assign(&rate, text + length + 1, problem))
        return false;

    double total = 0;
    for (uint32_t i = 0; i < self->count; i++)
        total += self->rates[i].per_second;
    return total <= EVENTS_MAX_PER_SECOND ||
           error_fail(problem, "a server takes %d a second in all", EVENTS_MAX_PER_SECOND);
}

static bool send_one(tw_client *client, input_generator *generator, const tw_component *event,
                     error *problem)
{
    void *data = calloc(1, event->size + 1);
    if (!data)
        return error_fail(problem, "the bot ran out of memory");
    input_generate(generator, event, data, 1);
    bool queued = tw_client_send_event(client, event, data);
    free(data);
    return queued || error_fail(problem, "%s", tw_client_error(client));
}

bool event_rates_send(const event_rates *self, tw_client *client, input_generator *generator,
                      double seconds, uint64_t *sent, error *problem)
{
    for (const event_rate *rate = self->rates; rate < self->rates + self->count; rate++) {
        const tw_component *event = tw_client_event_named(client, rate->name);
        if (!event)
            return error_fail(problem, "the game has no client event named '%s'", rate->name);

        /* The fraction is a probability. After an outage, at most one second is caught up. */
        double expected = rate->per_second * fmin(seconds, 1);
        for (int due = (int)(expected + random_between(&generator->random, 0, 1)); due > 0; due--) {
            if (!send_one(client, generator, event, problem))
                return false;
            ++*sent;
        }
    }
    return true;
}
