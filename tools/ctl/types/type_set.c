#include "tools/ctl/types/type_set.h"

#include "protocol/schema/walk.h"

/* Finding the structs. A schema repeats a nested struct wherever it is used. */

typedef struct builder {
    type_set *set;
    json_t *indices; /* by signature */
} builder;

/* Text that is the same only for equal structs, or NULL. The caller frees it. */
static char *signature_of(const type *made)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    fputs(made->description->name, out);
    for (uint32_t i = 0; i < made->member_count; i++) {
        const tw_field *field = &made->members[i].field;
        fprintf(out, ";%s %u %u %u %u %a %a %u %s %p", field->name, field->type, field->size,
                field->as, field->sync, field->min, field->max, field->count_type,
                field->count_type ? field->count_name : "", (const void *)made->members[i].of);
    }
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}

/* Takes over `made`. Returns it, or an equal struct that the set has already, or NULL. */
static type *intern(builder *self, type *made)
{
    char *signature = signature_of(made);
    const json_t *index = signature ? json_object_get(self->indices, signature) : NULL;
    bool is_added =
        signature && !index &&
        json_object_set_new(self->indices, signature, json_integer(self->set->all.count)) == 0 &&
        array_push(&self->set->all, made);
    free(signature);
    if (is_added)
        return made;
    free(made);
    return index ? self->set->all.items[json_integer_value(index)] : NULL;
}

/* NULL when memory runs out. */
static type *add_struct(builder *self, const tw_component *description)
{
    type *made = calloc(1, sizeof *made + description->field_count * sizeof *made->members);
    if (!made)
        return NULL;
    made->description = description;
    for (field_walk at = { .owner = description }; walk_next(&at);) {
        type *inner = at.field.of ? add_struct(self, at.field.of) : NULL;
        if (at.field.of && !inner) {
            free(made);
            return NULL;
        }
        if (inner && !inner->outer) {
            inner->outer = description;
            inner->is_named_by_field = strcmp(at.field.of->name, at.field.name) == 0;
        }
        bool is_array = at.field.count_type || walk_length(&at.field) > 1;
        made->members[made->member_count++] =
            (type_member){ at.field, inner, .length = is_array ? walk_length(&at.field) : 0 };
    }
    return intern(self, made);
}

static bool add_role(builder *self, const tw_component *description, unsigned role)
{
    type *added = add_struct(self, description);
    if (added)
        added->roles |= role;
    return added;
}

static bool add_catalog(builder *self, const catalog *schema)
{
    static const unsigned event_roles[SENDER_COUNT] = { ROLE_SERVER_EVENT, ROLE_CLIENT_EVENT };
    bool added = self->indices;
    for (uint32_t i = 0; added && i < schema->components.count; i++)
        added = add_role(self, schema->components.items[i].description, ROLE_COMPONENT);
    added = added && (!schema->input || add_role(self, schema->input, ROLE_INPUT));
    for (sender from = 0; from < SENDER_COUNT; from++)
        for (uint32_t i = 0; added && i < schema->events[from].count; i++)
            added = add_role(self, schema->events[from].items[i].description, event_roles[from]);
    return added;
}

/* Naming them. A name that needs no change is claimed first, so that no other can take it. */

static bool claim_if(bool is_plain, json_t *scope, const naming *rules, const char *name,
                     identifier *claimed)
{
    return identifier_is_plain(rules, name) != is_plain ||
           identifier_claim(scope, rules, name, claimed);
}

static bool name_members(type *owner, const language *target)
{
    json_t *scope = target->hides_own_name ? json_pack("{si}", owner->name.text, 0) : json_object();
    bool named = scope;
    for (int is_plain = true; is_plain >= 0; is_plain--)
        for (uint32_t i = 0; named && i < owner->member_count; i++) {
            type_member *each = &owner->members[i];
            named = claim_if(is_plain, scope, &target->fields, each->field.name, &each->name);
            if (named && each->field.count_type && target->keeps_counts)
                named = claim_if(is_plain, scope, &target->fields, each->field.count_name,
                                 &each->count_name);
        }
    json_decref(scope);
    return named;
}

static bool name_nested(type *nested, json_t *scope, const naming *rules)
{
    const char *name = nested->description->name;
    identifier longer;
    snprintf(longer.text, sizeof longer.text, "%s_%s", nested->outer->name, name);
    return identifier_claim(scope, rules, nested->is_named_by_field ? longer.text : name,
                            &nested->name);
}

static bool name_types(type_set *self, const language *target)
{
    json_t *scope = target->hides_game ? json_pack("{si}", self->game.text, 0) : json_object();
    bool named = scope;
    for (int is_plain = true; is_plain >= 0; is_plain--)
        for (uint32_t i = 0; named && i < self->all.count; i++) {
            type *each = self->all.items[i];
            named = !each->roles ||
                    claim_if(is_plain, scope, &target->types, each->description->name, &each->name);
        }
    for (uint32_t i = 0; named && i < self->all.count; i++) {
        type *each = self->all.items[i];
        named =
            (each->roles || name_nested(each, scope, &target->types)) && name_members(each, target);
    }
    json_decref(scope);
    return named;
}

static bool check_distinct_names(const type_set *self, error *problem)
{
    json_t *seen = json_object();
    const char *twice = NULL;
    for (uint32_t i = 0; !twice && i < self->all.count; i++) {
        const char *name = self->all.items[i]->description->name;
        if (!self->all.items[i]->roles)
            continue;
        twice = json_object_get(seen, name) ? name : NULL;
        json_object_set_new(seen, name, json_null());
    }
    json_decref(seen);
    return !twice || error_fail(problem,
                                "the game has two different structs named %s, which a client in "
                                "this language cannot tell apart: rename one",
                                twice);
}

bool type_set_build(type_set *self, const catalog *schema, const language *target, error *problem)
{
    builder state = { self, json_object() };
    bool built = add_catalog(&state, schema) && name_types(self, target);
    json_decref(state.indices);
    if (!built)
        return error_fail(problem, "out of memory");
    return !target->binds_by_name || check_distinct_names(self, problem);
}

void type_set_free(type_set *self)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        free(self->all.items[i]);
    array_free(&self->all);
}

static PRINTF_LIKE(2) void add_sentence(remark *self, const char *format, ...)
{
    char sentence[80];
    FORMAT_ARGUMENTS(sentence, format);
    size_t length = strlen(self->text);
    snprintf(self->text + length, sizeof self->text - length, "%s%s.", length ? " " : "", sentence);
}

remark type_member_remark(const type_member *member)
{
    const tw_field *field = &member->field;
    remark made = { "" };
    if (field->as == TW_ANGLE)
        add_sentence(&made, "In radians");
    if (field->min < field->max)
        add_sentence(&made, "From %.15g to %.15g", field->min, field->max);
    if (field->type == TW_STRING)
        add_sentence(&made, "Up to %u bytes of UTF-8", field->size - 1);
    if (member->length)
        add_sentence(&made, field->count_type ? "A list of up to %u" : "An array of %u",
                     member->length);
    if (field->sync == TW_SYNC_OWNER)
        add_sentence(&made, "Only its owner receives it");
    return made;
}
