#include "tools/bot/script/results.h"

#include "common/base/text.h"

#include <string.h>

static bool set_name(char copy[SCRIPT_MAX_NAME_BYTES + 1], const char *name, error *problem)
{
    text_copy_printable(copy, SCRIPT_MAX_NAME_BYTES + 1, name, strlen(name));
    return (*name && strcmp(copy, name) == 0) ||
           error_fail(problem, "a name must be one line of 1 to %d bytes of UTF-8",
                      SCRIPT_MAX_NAME_BYTES);
}

static bool has_room(uint32_t count, const char *what, error *problem)
{
    return count < SCRIPT_MAX_NAMES ||
           error_fail(problem, "a script has at most %d names of %s", SCRIPT_MAX_NAMES, what);
}

static script_check *find_or_add_check(script_results *self, const char *name, error *problem)
{
    for (uint32_t i = 0; i < self->checks.count; i++)
        if (strcmp(self->checks.items[i].name, name) == 0)
            return &self->checks.items[i];
    script_check added = { 0 };
    bool done = has_room(self->checks.count, "checks", problem) &&
                set_name(added.name, name, problem) &&
                (array_push(&self->checks, added) || error_fail(problem, "out of memory"));
    return done ? &self->checks.items[self->checks.count - 1] : NULL;
}

static script_timing *find_or_add_timing(script_results *self, const char *name, error *problem)
{
    for (uint32_t i = 0; i < self->timings.count; i++)
        if (strcmp(self->timings.items[i].name, name) == 0)
            return &self->timings.items[i];
    script_timing added = { 0 };
    bool done = has_room(self->timings.count, "timings", problem) &&
                set_name(added.name, name, problem) &&
                (array_push(&self->timings, added) || error_fail(problem, "out of memory"));
    return done ? &self->timings.items[self->timings.count - 1] : NULL;
}

bool script_results_add_check(script_results *self, const char *name, const char *failure,
                              error *problem)
{
    script_check *check = find_or_add_check(self, name, problem);
    if (!check)
        return false;
    if (failure && !check->failed)
        text_copy_printable(check->first_failure.text, sizeof check->first_failure.text, failure,
                            strlen(failure));
    check->failed += failure != NULL;
    check->passed += failure == NULL;
    return true;
}

bool script_results_add_timing(script_results *self, const char *name, double ms, error *problem)
{
    script_timing *timing = find_or_add_timing(self, name, problem);
    if (timing)
        sample_bins_add(&timing->samples_ms, ms);
    return timing;
}

const script_check *script_results_failed_check(const script_results *self)
{
    for (uint32_t i = 0; i < self->checks.count; i++)
        if (self->checks.items[i].failed)
            return &self->checks.items[i];
    return NULL;
}

void script_results_free(script_results *self)
{
    array_free(&self->checks);
    array_free(&self->timings);
}
