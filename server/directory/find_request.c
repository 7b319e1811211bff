#include "server/directory/find_request.h"

#include "common/base/text.h"
#include "server/directory/code.h"
#include "server/directory/filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tickwire/cause.h>

enum { MAX_WAIT_SECONDS = 600, MAX_SKILL = 1000000000, MAX_SEATS = 65535, MAX_PARTY_BYTES = 255 };

/* Options. One that is absent or null leaves its default. */

static json_t *option(const find_request *self, const char *key)
{
    json_t *value = json_object_get(self->root, key);
    return json_is_null(value) ? NULL : value;
}

/* NULL unless it is a text that C can hold. */
static const char *text_in(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static bool read_text(const find_request *self, const char *key, size_t max_bytes,
                      const char **text, error *problem)
{
    *text = option(self, key) ? text_in(option(self, key)) : "";
    return (*text && strlen(*text) <= max_bytes) ||
           error_fail(problem, "'%s' must be a text of at most %zu bytes", key, max_bytes);
}

static bool read_number(const find_request *self, const char *key, double min, double max,
                        double *number, error *problem)
{
    const json_t *value = option(self, key);
    if (value)
        *number = json_is_number(value) ? json_number_value(value) : NAN;
    return (*number >= min && *number <= max) ||
           error_fail(problem, "'%s' must be a number from %.0f to %.0f", key, min, max);
}

static bool read_count(const find_request *self, const char *key, uint32_t min, uint32_t max,
                       uint32_t *count, error *problem)
{
    double number = *count;
    if (!read_number(self, key, min, max, &number, problem))
        return false;
    *count = (uint32_t)number;
    return *count == number || error_fail(problem, "'%s' must be a whole number", key);
}

/* Settings. */

static bool add_setting(char **added, const char *key, const json_t *value, error *problem)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.16g", json_number_value(value));
    const char *text = json_is_number(value) ? digits : text_in(value);
    if (json_is_boolean(value))
        text = json_is_true(value) ? "true" : "false";
    if (!*key || strchr(key, '='))
        return error_fail(problem, "'%.63s' is not the name of a setting", key);
    if (!text)
        return error_fail(problem, "the setting '%.63s' must be a text, a number or a boolean",
                          key);
    size_t size = strlen(key) + strlen(text) + sizeof "=";
    *added = allocate_or_fail(size, problem);
    if (*added)
        snprintf(*added, size, "%s=%s", key, text);
    return *added;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool read_settings(find_request *self, json_t *settings, error *problem)
{
    if (!json_is_object(settings) || json_object_size(settings) > FIND_MAX_SETTINGS)
        return error_fail(problem, "the settings must be an object of at most %d keys",
                          FIND_MAX_SETTINGS);
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach (settings, key, value)
        if (!add_setting(&self->settings[count++], key, value, problem))
            return false;
    qsort(self->settings, count, sizeof *self->settings, compare_texts);
    return true;
}

/* The kinds. Each is given the value under its own key. */

static bool read_list(find_request *self, json_t *filter, error *problem)
{
    self->filter = filter;
    self->limit = 50;
    return filter_check(filter, problem) &&
           read_text(self, "after", TW_MAX_NAME, &self->after, problem) &&
           read_count(self, "seats", 0, MAX_SEATS, &self->seats, problem) &&
           read_count(self, "limit", 1, FIND_MAX_LIMIT, &self->limit, problem);
}

static bool read_session(find_request *self, json_t *name, error *problem)
{
    if (!json_is_string(name))
        return error_fail(problem, "'session' must be a text");
    if (!text_in(name) || json_string_length(name) > TW_MAX_NAME)
        return error_fail_as(problem, TW_CAUSE_NOT_FOUND, "there is no session with such a name");
    memcpy(self->session, text_in(name), json_string_length(name));
    return true;
}

static bool read_code(find_request *self, json_t *typed, error *problem)
{
    if (!json_is_string(typed))
        return error_fail(problem, "'code' must be a text");
    return (text_in(typed) && code_read(text_in(typed), self->session)) ||
           error_fail_as(problem, TW_CAUSE_NOT_FOUND,
                         "a code is %d letters and digits, and has no 0, O, 1, I or L",
                         CODE_LENGTH);
}

static bool read_match(find_request *self, json_t *settings, error *problem)
{
    self->players = 2;
    self->party_size = 1;
    self->wait_seconds = 30;
    self->skill_range = 100;
    if (!read_count(self, "players", 1, FIND_MAX_PLAYERS, &self->players, problem))
        return false;
    self->min_players = self->players;
    return read_settings(self, settings, problem) &&
           read_count(self, "min_players", 1, self->players, &self->min_players, problem) &&
           read_count(self, "party_size", 1, self->players, &self->party_size, problem) &&
           read_text(self, "party", MAX_PARTY_BYTES, &self->party, problem) &&
           read_number(self, "wait_seconds", 0, MAX_WAIT_SECONDS, &self->wait_seconds, problem) &&
           read_number(self, "skill", -MAX_SKILL, MAX_SKILL, &self->skill, problem) &&
           read_number(self, "skill_range", 0, MAX_SKILL, &self->skill_range, problem);
}

static const struct {
    bool (*read)(find_request *self, json_t *value, error *problem);
    const char *keys[9]; /* its own, and then its options */
} kinds[FIND_KINDS] = {
    [FIND_LIST] = { read_list, { "list", "seats", "limit", "after" } },
    [FIND_SESSION] = { read_session, { "session" } },
    [FIND_CODE] = { read_code, { "code" } },
    [FIND_CREATE] = { read_settings, { "create" } },
    [FIND_MATCH] = { read_match,
                     { "match", "players", "min_players", "wait_seconds", "skill", "skill_range",
                       "party", "party_size" } },
};

static bool takes(find_kind kind, const char *key)
{
    const char *const *known = kinds[kind].keys;
    while (*known && strcmp(*known, key) != 0)
        known++;
    return *known;
}

static bool read_root(find_request *self, error *problem)
{
    while (self->kind < FIND_KINDS && !option(self, kinds[self->kind].keys[0]))
        self->kind++;
    if (self->kind == FIND_KINDS)
        return error_fail(problem, "a request to find a session is an object with one of the keys "
                                   "list, session, code, create and match");
    const char *name = kinds[self->kind].keys[0], *key;
    json_t *value;
    json_object_foreach (self->root, key, value)
        if (!takes(self->kind, key) && !json_is_null(value))
            return error_fail(problem, "'%s' has no option '%.63s'", name, key);
    return kinds[self->kind].read(self, option(self, name), problem);
}

static bool make_printable(error *problem)
{
    error raw = *problem;
    text_copy_printable(problem->text, sizeof problem->text, raw.text, strlen(raw.text));
    return false;
}

bool find_request_read(find_request *self, const char *json, error *problem)
{
    *self = (find_request){ 0 };
    if (strlen(json) > FIND_MAX_BYTES)
        return error_fail(problem, "a request to find a session is at most %d bytes",
                          FIND_MAX_BYTES);
    self->root = document_read(json, strlen(json), problem);
    if (!self->root)
        error_set(problem, "the request to find a session was refused: %s", problem->text);
    else if (read_root(self, problem))
        return true;
    find_request_free(self);
    return make_printable(problem);
}

void find_request_free(find_request *self)
{
    for (char **each = self->settings; *each; each++)
        free(*each);
    json_decref(self->root);
    *self = (find_request){ 0 };
}

static bool is_allowed(const char *setting, const char *const *allowed)
{
    size_t key_length = strcspn(setting, "=");
    for (; allowed && *allowed; allowed++)
        if (strcmp(*allowed, setting) == 0 ||
            (strlen(*allowed) == key_length && memcmp(*allowed, setting, key_length) == 0))
            return true;
    return false;
}

bool find_request_check_settings(const find_request *self, const char *const *allowed,
                                 error *refusal)
{
    for (char *const *each = self->settings; *each; each++) {
        if (!is_allowed(*each, allowed)) {
            error_fail_as(refusal, TW_CAUSE_REFUSED, "the game does not let clients set %.100s",
                          *each);
            return make_printable(refusal);
        }
    }
    return true;
}
