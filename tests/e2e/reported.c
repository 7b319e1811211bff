#include "tests/e2e/reported.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

double reported(process *bot, const char *key)
{
    json_t *report = json_loads(process_output(bot), 0, NULL);
    size_t length = strcspn(key, ".");
    json_t *value = json_object_getn(report, key, length);
    if (key[length])
        value = json_object_get(value, key + length + 1);
    cr_assert(json_is_number(value), "no %s in: %s", key, process_output(bot));
    double number = json_number_value(value);
    json_decref(report);
    return number;
}
