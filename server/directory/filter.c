#include "server/directory/filter.h"

static bool is_plain(const json_t *value)
{
    return json_is_string(value) || json_is_number(value) || json_is_boolean(value);
}

static bool is_condition(const json_t *condition)
{
    if (json_is_object(condition)) {
        size_t bounds = (size_t)json_is_number(json_object_get(condition, "min")) +
                        (size_t)json_is_number(json_object_get(condition, "max"));
        return bounds == json_object_size(condition);
    }
    size_t index;
    const json_t *choice;
    json_array_foreach (condition, index, choice)
        if (!is_plain(choice))
            return false;
    return json_is_array(condition) || is_plain(condition);
}

bool filter_check(json_t *filter, error *problem)
{
    const char *key;
    json_t *condition;
    json_object_foreach (filter, key, condition)
        if (!is_condition(condition))
            return error_fail(problem,
                              "the filter's '%.63s' must be a text, a number, a boolean, a list of "
                              "those, or a range with the numbers min and max",
                              key);
    return json_is_object(filter) || error_fail(problem, "a filter must be an object");
}

/* Many languages cannot tell 3 from 3.0. */
static bool is_equal(const json_t *a, const json_t *b)
{
    bool are_mixed = json_is_number(a) && json_is_number(b) && json_typeof(a) != json_typeof(b);
    return are_mixed ? json_number_value(a) == json_number_value(b) : json_equal(a, b);
}

static bool is_in_range(const json_t *range, const json_t *value)
{
    const json_t *min = json_object_get(range, "min"), *max = json_object_get(range, "max");
    return json_is_number(value) && (!min || json_number_value(value) >= json_number_value(min)) &&
           (!max || json_number_value(value) <= json_number_value(max));
}

static bool meets(const json_t *condition, const json_t *value)
{
    size_t index;
    const json_t *choice;
    json_array_foreach (condition, index, choice)
        if (is_equal(choice, value))
            return true;
    return json_is_object(condition) ? is_in_range(condition, value)
                                     : is_plain(condition) && is_equal(condition, value);
}

bool filter_accepts(json_t *filter, const json_t *label)
{
    const char *key;
    json_t *condition;
    json_object_foreach (filter, key, condition)
        if (!meets(condition, json_object_get(label, key)))
            return false;
    return true;
}
