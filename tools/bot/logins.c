#include "tools/bot/logins.h"

#include "common/base/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { TICKET_LIFE_SECONDS = 300 };

static bool issue_ticket(const bot_logins *self, bot_login *login, error *problem)
{
    char player[TW_MAX_PLAYER_ID + 1];
    snprintf(player, sizeof player, "%s-%016" PRIx64, login->name, self->run_id);
    ticket_request request = { .player = player,
                               .audience = self->config->audience,
                               .session = login->options.find ? "*" : login->options.session,
                               .expires = time(NULL) + TICKET_LIFE_SECONDS };
    login->options.ticket = login->ticket;
    return ticket_issue(&request, &self->config->secret, login->ticket, problem);
}

static bool number_guest_key(bot_login *login, uint32_t number, error *problem)
{
    const char *given = login->options.guest_key;
    if (!given)
        return true;
    login->options.guest_key = login->guest_key;
    int size = snprintf(login->guest_key, sizeof login->guest_key, "%s-%u", given, number);
    return size <= MAX_GUEST_KEY_BYTES ||
           error_fail(problem, "a guest key has at most %d bytes", MAX_GUEST_KEY_BYTES);
}

static bool number_token(bot_login *login, uint32_t number, error *problem)
{
    const char *given = login->options.token, *gap = given ? strstr(given, "{}") : NULL;
    if (!gap)
        return true;
    login->options.token = login->token;
    int size = snprintf(login->token, sizeof login->token, "%.*s%u%s", (int)(gap - given), given,
                        number, gap + strlen("{}"));
    return size <= TW_MAX_LOGIN_TOKEN ||
           error_fail(problem, "a login token has at most %d bytes", TW_MAX_LOGIN_TOKEN);
}

bool logins_make(bot_logins *self, uint32_t bot_index, bot_login *login, error *problem)
{
    const load_test_config *config = self->config;
    uint32_t number = bot_index + 1;
    snprintf(login->name, sizeof login->name, "bot-%u", number);
    snprintf(login->session, sizeof login->session, "bots-%u", bot_index % config->sessions + 1);

    tw_client_options *options = &login->options;
    *options = config->client;
    options->name = login->name;
    if (config->sessions > 1)
        options->session = login->session;
    options->seed = random_next(&self->random);
    options->latency_ms = (uint32_t)round(
        random_between(&self->random, config->min_latency_ms, config->max_latency_ms));
    return number_guest_key(login, number, problem) && number_token(login, number, problem) &&
           (!config->secret.size || issue_ticket(self, login, problem));
}
