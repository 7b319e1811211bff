#include "server/rules/templates.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <tickwire/schema.h>

enum { MAX_PARTS = 100, MAX_LUA_BYTES = 8 << 20 };

static bool is_field_of(const char *path, const char *owner)
{
    return owner && strncmp(path, owner, strlen(owner)) == 0 && path[strlen(owner)] == '.';
}

/* Variables. */

static bool write_variable(compiler *self, const char *name)
{
    bool is_local = scope_find(&self->locals, name);
    if (!is_local && !json_object_get(self->lasting, name))
        return fail(self, "the variable '%.64s' has no value here: set it first, or declare it",
                    name);
    text_write(&self->out, is_local ? "" : "variables.");
    text_write(&self->out, name);
    return true;
}

static bool is_new(const compiler *self, const char *name)
{
    return !scope_find(&self->locals, name) && !json_object_get(self->lasting, name);
}

static bool write_assigned(compiler *self, const char *name)
{
    const variable *local = scope_find(&self->locals, name);
    if (local && local->is_fixed)
        return fail(self, "'%s' is the entity of its rule or loop, and cannot be set", name);
    if (!is_new(self, name))
        return write_variable(self, name);
    text_write(&self->out, "local ");
    text_write(&self->out, name);
    return true;
}

/* Arguments. */

/* In a slot for an entity, a text is a variable's name. */
static bool write_constant(compiler *self, json_t *value, const char *shape)
{
    const char *given = json_is_number(value) ? "number" : json_is_string(value) ? "text" : "flag";
    if (json_is_string(value) && strcmp(shape, "entity") == 0)
        return write_variable(self, json_string_value(value));
    if (json_is_null(value))
        return fail(self, "a slot of this block is empty");
    if (json_is_object(value) || !shape_fits(given, shape))
        return fail(self, "this slot takes a value of the kind '%s'", shape);
    if (json_is_number(value))
        lua_write_number(&self->out, json_number_value(value));
    else if (json_is_string(value))
        lua_write_string(&self->out, json_string_value(value), json_string_length(value));
    else
        text_write(&self->out, json_is_true(value) ? "true" : "false");
    return true;
}

static bool write_value(compiler *self, const block *owner, uint32_t index)
{
    json_t *value = json_array_get(owner->array, index);
    const char *shape = owner->slots[index]->shape;
    if (!json_is_array(value))
        return write_constant(self, value, shape);
    size_t outer = place_enter(self, index);
    return write_block(self, value, shape) && place_leave(self, outer);
}

/* Zero for what is not an operator. */
static uint32_t precedence_of(json_t *array)
{
    const block_kind *kind = block_find(text_at(array, 0));
    const slot_kind *slots[BLOCK_MAX_SLOTS];
    if (!kind || block_slots(kind, slots) != 3 || slots[1]->class != SLOT_CHOICE)
        return kind ? kind->precedence : 0;
    const block_choice *choice = slot_find_choice(slots[1], text_at(array, 2));
    return choice ? choice->precedence : 0;
}

static bool write_operand(compiler *self, const block *owner, uint32_t index, bool is_right)
{
    uint32_t inner = precedence_of(json_array_get(owner->array, index));
    bool is_wrapped = inner && inner < precedence_of(owner->array) + is_right;
    text_write(&self->out, is_wrapped ? "(" : "");
    bool written = write_value(self, owner, index);
    text_write(&self->out, is_wrapped ? ")" : "");
    return written;
}

static void note_references(compiler *self, const block *owner)
{
    for (uint32_t i = 1; i <= owner->count; i++)
        if (owner->slots[i]->class == SLOT_REFERENCE && *text_at(owner->array, i))
            self->out.out_of_memory |= json_array_append_new(
                self->result->references,
                json_pack("{si ss sb}", "line", (int)json_array_size(self->result->places), "name",
                          text_at(owner->array, i), "is_event", owner->slots[i]->is_event));
}

/* The field's path within its component or event. */
static bool write_field_key(compiler *self, const block *owner, const char *path)
{
    const char *dot = strchr(path, '.'), *key = dot ? dot + 1 : path;
    if (owner->slots[1]->is_event && !is_field_of(path, self->sent_event))
        return fail(self, "%s is no field of %s, which is being sent", path, self->sent_event);
    if (strchr(key, '.'))
        return fail(self, "%s is inside a struct, so it can only be set afterwards", path);
    if (json_object_get(self->fields, path))
        return fail(self, "the field %s is here twice", path);
    self->out.out_of_memory |= json_object_set_new(self->fields, path, json_true());
    lua_write_key(&self->out, key, strlen(key));
    return true;
}

static bool write_members(compiler *self, const slot_kind *slot, const char *path)
{
    if (slot->is_event && !is_field_of(path, self->received_event))
        return fail(self, "%s can be read only in a rule that receives that event", path);
    lua_write_members(&self->out, slot->is_event ? strchr(path, '.') + 1 : path);
    return true;
}

/* A system gets its entity's components as parameters, which saves looking them up. */
static bool write_field(compiler *self, const block *owner)
{
    const char *path = text_at(owner->array, 1);
    bool is_own = scope_find(&self->locals, text_at(owner->array, 2)) == self->locals.variables;
    for (size_t i = 0; is_own && i < COUNT_OF(self->columns); i++) {
        if (is_field_of(path, self->columns[i])) {
            text_write(&self->out, self->columns[i]);
            lua_write_members(&self->out, strchr(path, '.') + 1);
            return true;
        }
    }
    return write_value(self, owner, 2) && write_members(self, owner->slots[1], path);
}

/* A parameter has its component's name, so it must start as no variable can. */
static bool is_column(const block *system, const char *component)
{
    char prefix[TW_MAX_NAME + 2];
    snprintf(prefix, sizeof prefix, "%s.", component);
    return *component >= 'A' && *component <= 'Z' &&
           (contains_block(system->array, "get", prefix) ||
            contains_block(system->array, "set", prefix) ||
            contains_block(system->array, "change", prefix));
}

static void write_query(compiler *self, const block *owner, uint32_t first)
{
    const char *filters[2], *separator = "", *excluded = text_at(owner->array, first + 2);
    uint32_t filter_count = 0;
    for (uint32_t i = 0; i < 2; i++) {
        const char *name = text_at(owner->array, first + i);
        if (!*name || (i && strcmp(name, text_at(owner->array, first)) == 0))
            continue;
        if (strcmp(owner->kind->shape, "rule") == 0 && is_column(owner, name)) {
            write_quoted(self, separator, self->columns[i] = name);
            separator = ", ";
        } else {
            filters[filter_count++] = name;
        }
    }
    text_write(&self->out, filter_count ? separator : "");
    for (uint32_t i = 0; i < filter_count; i++)
        write_quoted(self, i ? ", " : filter_count > 1 ? "with = { " : "with = ", filters[i]);
    text_write(&self->out, filter_count > 1 ? " }" : "");
    if (*excluded)
        write_quoted(self, ", without = ", excluded);
}

/* A system's name must be unique, and has only letters, digits and underscores. */
static void write_system_name(compiler *self, const char *label)
{
    char name[TW_MAX_NAME + 1];
    size_t length = (size_t)snprintf(name, sizeof name, "%.40s_rule", label);
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    int count = 1 + (int)json_integer_value(json_object_get(self->systems, name));
    self->out.out_of_memory |= json_object_set_new(self->systems, name, json_integer(count));
    if (count > 1)
        snprintf(name + length, sizeof name - length, "_%d", count);
    write_quoted(self, "", name);
}

static void write_columns(compiler *self)
{
    for (size_t i = 0; i < COUNT_OF(self->columns); i++) {
        text_write(&self->out, self->columns[i] ? self->columns[i] : "");
        text_write(&self->out, self->columns[i] ? ", " : "");
    }
}

/* Lists. */

static bool open_scope(compiler *self, const block *owner)
{
    for (uint32_t i = 1; i <= owner->count; i++) {
        const char *word = text_at(owner->array, i);
        if (strcmp(owner->slots[i]->name, "sent event") == 0)
            self->sent_event = word;
        if (strcmp(owner->slots[i]->name, "received event") == 0)
            self->received_event = word;
        if (owner->slots[i]->class == SLOT_BINDING &&
            !scope_add(&self->locals, (variable){ word, true }, &self->result->problem))
            return false;
    }
    return true;
}

static bool write_list(compiler *self, const block *owner, uint32_t index)
{
    json_t *list = json_array_get(owner->array, index);
    const char *shape = owner->slots[index]->shape;
    uint32_t outer_variables = self->locals.count;
    if (!open_scope(self, owner))
        return false;
    size_t outer = place_enter(self, index);
    self->out.indent++;
    for (size_t i = 0; i < json_array_size(list); i++) {
        size_t list_place = place_enter(self, i);
        start_line(self);
        if (!write_block(self, json_array_get(list, i), shape))
            return false;
        place_leave(self, list_place);
    }
    self->out.indent--;
    self->locals.count = outer_variables;
    place_leave(self, outer);
    if (json_array_size(list) || strcmp(shape, "action") == 0)
        start_line(self);
    return true;
}

static size_t component_length(json_t *part)
{
    return strcspn(text_at(part, 1), ".");
}

static bool have_one_component(json_t *a, json_t *b)
{
    return component_length(a) == component_length(b) &&
           strncmp(text_at(a, 1), text_at(b, 1), component_length(a)) == 0;
}

/* Writes the value of the component of the part at `first`, from all of its parts. */
static bool write_component_value(compiler *self, json_t *parts, size_t first)
{
    bool has_fields = false;
    for (size_t i = first; i < json_array_size(parts); i++) {
        json_t *part = json_array_get(parts, i);
        if (!have_one_component(part, json_array_get(parts, first)))
            continue;
        size_t outer = place_enter(self, i);
        if (is_block(part, "with value")) {
            text_write(&self->out, has_fields ? ", " : "{ ");
            has_fields = true;
        }
        if (!write_block(self, part, "part"))
            return false;
        place_leave(self, outer);
    }
    text_write(&self->out, has_fields ? " }" : "true");
    return true;
}

static bool is_first_of_its_component(json_t *parts, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (have_one_component(json_array_get(parts, i), json_array_get(parts, index)))
            return false;
    return true;
}

static bool write_parts(compiler *self, const block *owner, uint32_t index, bool as_table)
{
    json_t *parts = json_array_get(owner->array, index);
    if (json_array_size(parts) > MAX_PARTS)
        return fail(self, "a block can have up to %d parts", MAX_PARTS);
    self->out.indent++;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        json_t *part = json_array_get(parts, i);
        if (!is_first_of_its_component(parts, i))
            continue;
        start_line(self);
        if (!as_table && !write_value(self, owner, 1))
            return false;
        bool has_dot = !as_table && lua_is_identifier(text_at(part, 1), component_length(part));
        text_write(&self->out, has_dot ? "." : "");
        lua_write_key(&self->out, text_at(part, 1), component_length(part));
        text_write(&self->out, " = ");
        size_t outer = place_enter(self, index);
        if (!write_component_value(self, parts, i))
            return false;
        place_leave(self, outer);
        text_write(&self->out, as_table ? "," : "");
    }
    self->out.indent--;
    start_line(self);
    return true;
}

/* Blocks. */

bool write_argument(compiler *self, const block *owner, uint32_t index)
{
    const slot_kind *slot = owner->slots[index];
    const char *word = text_at(owner->array, index);
    if (slot->class == SLOT_VALUE)
        return write_value(self, owner, index);
    if (slot->class == SLOT_LIST)
        return write_list(self, owner, index);
    if (slot->class == SLOT_VARIABLE)
        return write_variable(self, word);
    if (slot->class == SLOT_CHOICE || slot->class == SLOT_BINDING)
        text_write(&self->out, slot->choices ? slot_find_choice(slot, word)->lua : word);
    else
        write_quoted(self, "", word);
    return true;
}

static bool write_code(compiler *self, const block *owner, char code, uint32_t index)
{
    const char *word = text_at(owner->array, index);
    switch (code) {
    case 'L':
    case 'R':
        return write_operand(self, owner, index, code == 'R');
    case 'M':
        return write_members(self, owner->slots[index], word);
    case 'K':
        return write_field_key(self, owner, word);
    case 'F':
        return write_field(self, owner);
    case 'A':
        return write_assigned(self, word);
    case 'T':
    case 'G':
        return write_parts(self, owner, index, code == 'T');
    case 'Q':
        write_query(self, owner, index);
        return true;
    case 'S':
        write_system_name(self, word);
        return true;
    case 'B':
        write_columns(self);
        return true;
    case 'D':
        return self->is_system || fail(self, "this works only in a rule that runs each tick");
    default:
        return write_argument(self, owner, index);
    }
}

bool write_block(compiler *self, json_t *array, const char *shape)
{
    block read;
    if (!read_block(self, array, shape, &read))
        return false;
    if (self->out.text.count > MAX_LUA_BYTES)
        return fail(self, "the rules make more than %d bytes of Lua", MAX_LUA_BYTES);
    note_references(self, &read);
    if (read.count && read.slots[read.count]->class == SLOT_LIST)
        json_object_clear(self->fields);
    for (const char *at = read.kind->lua; *at;) {
        size_t plain = strcspn(at, "$");
        text_write_bytes(&self->out, at, plain);
        at += plain;
        if (!*at)
            break;
        char code = *++at > '9' ? *at++ : '\0';
        uint32_t index = code == 'B' || code == 'D' ? 0 : (uint32_t)(*at++ - '0');
        assert(index <= read.count);
        if (!write_code(self, &read, code, index))
            return false;
    }
    bool sets = read.count && strcmp(read.slots[1]->name, "new variable") == 0;
    return !sets || !is_new(self, text_at(array, 1)) ||
           scope_add(&self->locals, (variable){ .name = text_at(array, 1) },
                     &self->result->problem);
}
