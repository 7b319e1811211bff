/* Converts an option's text to its typed value. */
#include "common/cli/options.h"

#include "common/base/array.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static bool parse_integer(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

/* Returns what follows the number, or NULL if there is none in the option's range. */
static const char *parse_number(const option_spec *self, const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && *value >= self->min && *value <= self->max ? end : NULL;
}

static bool assign_count(const option_spec *self, const char *text, error *problem)
{
    uint64_t value;
    if (!parse_integer(text, &value) || (double)value < self->min || (double)value > self->max)
        return error_fail(problem, "expected a whole number from %.0f to %.0f", self->min,
                          self->max);
    *self->count = (uint32_t)value;
    return true;
}

static bool assign_number(const option_spec *self, const char *text, error *problem)
{
    const char *rest = parse_number(self, text, self->number);
    return (rest && !*rest) ||
           error_fail(problem, "expected a number from %.10g to %.10g", self->min, self->max);
}

static bool assign_span(const option_spec *self, const char *text, error *problem)
{
    option_span *span = self->span;
    const char *rest = parse_number(self, text, &span->low);
    span->high = span->low;
    if (rest && *rest == '-')
        rest = parse_number(self, rest + 1, &span->high);
    if (!rest || *rest || span->high < span->low)
        return error_fail(problem, "expected a number or LOW-HIGH, from %.10g to %.10g", self->min,
                          self->max);
    return true;
}

static bool assign_choice(const option_spec *self, const char *text, error *problem)
{
    error_set(problem, "expected one of");
    for (uint32_t i = 0; self->choices[i]; i++) {
        if (strcasecmp(text, self->choices[i]) == 0) {
            *self->choice = i;
            return true;
        }
        error_set(problem, "%s%s %s", problem->text, i ? "," : "", self->choices[i]);
    }
    return false;
}

static bool assign_flag(const option_spec *self, const char *text, error *problem)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text ? text : "true", words[i]) == 0) {
            *self->flag = i % 2;
            return true;
        }
    }
    return error_fail(problem, "expected true or false");
}

static bool append_to_list(option_list *list, const char *text, error *problem)
{
    if (list->count == OPTION_MAX_REPEATS)
        return error_fail(problem, "it may be given at most %d times", OPTION_MAX_REPEATS);
    list->items[list->count++] = text;
    return true;
}

bool option_assign(const option_spec *self, const char *value, error *problem)
{
    if (self->list)
        return append_to_list(self->list, value, problem);
    if (self->count)
        return assign_count(self, value, problem);
    if (self->wide)
        return parse_integer(value, self->wide) ||
               error_fail(problem, "expected a whole number of at most 64 bits");
    if (self->number)
        return assign_number(self, value, problem);
    if (self->span)
        return assign_span(self, value, problem);
    if (self->address)
        return address_parse(value, ADDRESS_DEFAULT_PORT, self->address, problem);
    if (self->choice)
        return assign_choice(self, value, problem);
    if (self->flag)
        return assign_flag(self, value, problem);
    *self->text = value;
    return true;
}
