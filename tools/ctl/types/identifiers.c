#include "tools/ctl/types/identifiers.h"

#include "protocol/schema/description.h"

#include <ctype.h>
#include <string.h>

identifier identifier_in_pascal_case(const char *name)
{
    identifier made = { "X" }; /* for a name with no letter or digit */
    size_t length = 0;
    bool starts_word = true;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (length == 0 && isdigit(*at))
            made.text[length++] = '_';
        if (isalnum(*at) && length < sizeof made.text - 1)
            made.text[length++] = (char)(starts_word ? toupper(*at) : *at);
        starts_word = !isalnum(*at);
    }
    return made;
}

bool identifier_is_among(const char *name, const char *words)
{
    return description_match(name, "", words) == MATCH_WAS;
}

static identifier spell(const naming *rules, const char *name)
{
    identifier same;
    snprintf(same.text, sizeof same.text, "%s", name);
    return rules->spell ? rules->spell(name) : same;
}

static bool is_reserved(const naming *rules, const char *spelling)
{
    return rules->is_reserved && rules->is_reserved(spelling);
}

bool identifier_is_plain(const naming *rules, const char *name)
{
    return strcmp(spell(rules, name).text, name) == 0 && !is_reserved(rules, name);
}

/* The scope keeps the last suffix of each spelling, so that many equal names take linear time. */
bool identifier_claim(json_t *scope, const naming *rules, const char *name, identifier *claimed)
{
    const identifier base = *claimed = spell(rules, name);
    int suffix = (int)json_integer_value(json_object_get(scope, base.text));
    while (is_reserved(rules, claimed->text) || json_object_get(scope, claimed->text)) {
        if (++suffix == 1)
            snprintf(claimed->text, sizeof claimed->text, "%.140s_", base.text);
        else
            snprintf(claimed->text, sizeof claimed->text, "%.140s_%d", base.text, suffix);
    }
    return json_object_set_new(scope, claimed->text, json_integer(0)) == 0 &&
           json_object_set_new(scope, base.text, json_integer(suffix)) == 0;
}
