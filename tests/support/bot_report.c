#include "tests/support/bot_report.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

double reported(process *bot, const char *key)
{
    json_t *report = json_loads(process_output(bot), 0, NULL);
    json_t *value = report;
    for (const char *rest = key; *rest; rest += *rest == '.') {
        size_t length = strcspn(rest, ".");
        value = json_object_getn(value, rest, length);
        rest += length;
    }
    cr_assert(json_is_number(value), "no %s in: %s", key, process_output(bot));
    double number = json_number_value(value);
    json_decref(report);
    return number;
}
