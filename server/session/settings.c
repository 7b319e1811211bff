#include "server/session/settings.h"

#include <string.h>

static char **find(const settings *self, const char *key, size_t length)
{
    for (uint32_t i = 0; i < self->pairs.count; i++)
        if (strncmp(self->pairs.items[i], key, length) == 0 &&
            strcspn(self->pairs.items[i], "=") == length)
            return &self->pairs.items[i];
    return NULL;
}

static bool refuse_unknown(const settings *self, const char *pair, error *problem)
{
    error_set(problem, "the game has no setting \"%.*s\"; it has%s", (int)strcspn(pair, "="), pair,
              self->pairs.count ? "" : " none");
    for (uint32_t i = 0; i < self->pairs.count; i++) {
        const char *known = self->pairs.items[i];
        error_set(problem, "%s%s %.*s", problem->text, i ? "," : "", (int)strcspn(known, "="),
                  known);
    }
    return false;
}

static bool put(settings *self, const char *pair, bool declaring, error *problem)
{
    size_t length = strlen(pair);
    size_t key_length = strcspn(pair, "=");
    if (key_length == 0 || key_length == length)
        return error_fail(problem, "the setting \"%.64s\" is not of the form key=value", pair);
    if (length > SETTINGS_MAX_LENGTH)
        return error_fail(problem, "the setting \"%.64s\" is longer than %d bytes", pair,
                          SETTINGS_MAX_LENGTH);

    char **index = find(self, pair, key_length);
    if (!index && !declaring)
        return refuse_unknown(self, pair, problem);
    char *copy = strdup(pair);
    if (!copy || (!index && !array_push(&self->pairs, copy))) {
        free(copy);
        return error_fail(problem, "out of memory");
    }
    if (index) {
        free(*index);
        *index = copy;
    }
    return true;
}

bool settings_init(settings *self, const char *const *declared, const char *const *given,
                   error *problem)
{
    *self = (settings){ 0 };
    for (; declared && *declared; declared++)
        if (!put(self, *declared, true, problem))
            return false;
    for (; given && *given; given++)
        if (!put(self, *given, false, problem))
            return false;
    return true;
}

bool settings_override(settings *self, const char *pair)
{
    return !find(self, pair, strcspn(pair, "=")) || put(self, pair, false, &(error){ 0 });
}

bool settings_check_declared(const settings *self, const char *const *listed, error *problem)
{
    for (; listed && *listed; listed++)
        if (!find(self, *listed, strcspn(*listed, "=")) && !refuse_unknown(self, *listed, problem))
            return error_fail(problem, "in client_settings: %s", problem->text);
    return true;
}

void settings_free(settings *self)
{
    for (uint32_t i = 0; i < self->pairs.count; i++)
        free(self->pairs.items[i]);
    array_free(&self->pairs);
}

const char *settings_get(const settings *self, const char *key)
{
    char **index = find(self, key, strlen(key));
    return index ? *index + strlen(key) + 1 : NULL;
}
