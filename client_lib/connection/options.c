#include "client_lib/connection/options.h"

#include "common/base/text.h"

#include <sodium.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_MS = 10000, MAX_SIMULATED_MS = 60000 };

#define COPY_TEXT(copy, text, what, problem) copy_text(copy, sizeof(copy), text, what, problem)

static bool copy_text(char *copy, size_t capacity, const char *text, const char *what,
                      error *problem)
{
    size_t length = text ? strlen(text) : 0;
    if (length >= capacity || text_valid_length(text, length) != length)
        return error_fail(problem, "the %s must be UTF-8 of at most %zu bytes", what, capacity - 1);
    if (text)
        memcpy(copy, text, length + 1);
    return true;
}

static bool read_address(connection_options *self, const char *text, error *problem)
{
    if (!text)
        return error_fail(problem, "no address was given");
    if (address_parse(text, ADDRESS_DEFAULT_PORT, &self->server, problem)) {
        if (self->server.port)
            return true;
        error_set(problem, "no server listens on port 0");
    }
    char shown[100];
    text_copy_printable(shown, sizeof shown, text, strlen(text));
    return error_fail(problem, "bad address '%s': %s", shown, problem->text);
}

bool connection_options_read_conditions(link_conditions *simulated, const tw_client_options *known,
                                        error *problem)
{
    if (!(known->loss_percent >= 0 && known->loss_percent <= 100))
        return error_fail(problem, "loss_percent must be from 0 to 100");
    if (known->latency_ms > MAX_SIMULATED_MS || known->jitter_ms > MAX_SIMULATED_MS)
        return error_fail(problem, "latency_ms and jitter_ms must be at most %d", MAX_SIMULATED_MS);
    /* One poll may read packets that arrived ticks apart. Jitter must not reorder those. */
    *simulated = (link_conditions){ .delay_us = known->latency_ms * 1000 / 2,
                                    .jitter_us = known->jitter_ms * 1000 / 2,
                                    .loss = known->loss_percent / 100,
                                    .bunched = true };
    return true;
}

static bool read_identity(connection_options *self, const tw_client_options *known, error *problem)
{
    if (sodium_init() < 0)
        return error_fail(problem, "cannot start libsodium");
    hello *request = &self->hello;
    request->has_guest = known->guest_key && *known->guest_key;
    if (request->has_guest)
        crypto_generichash(request->guest, sizeof request->guest, (const uint8_t *)known->guest_key,
                           strlen(known->guest_key), NULL, 0);
    return !known->ticket || !*known->ticket ||
           credential_from_ticket(&self->login, known->ticket, problem) ||
           error_with_cause(problem, TW_CAUSE_TICKET);
}

bool connection_options_read(connection_options *self, const tw_client_options *known,
                             error *problem)
{
    login_details *details = &self->hello.details;
    self->timeout_ms = known->timeout_ms ? known->timeout_ms : DEFAULT_TIMEOUT_MS;
    self->hello.verify = known->verify != 0;
    self->hello.features = FEATURES_ALL;
    return COPY_TEXT(self->hello.session, known->session, "session's name", problem) &&
           COPY_TEXT(self->hello.name, known->name, "player's name", problem) &&
           COPY_TEXT(details->client_version, known->client_version, "client's version", problem) &&
           COPY_TEXT(details->token, known->token, "token", problem) &&
           COPY_TEXT(self->hello.find, known->find, "request to find a session", problem) &&
           read_address(self, known->address, problem) && read_identity(self, known, problem);
}
