#include "server/rules/compilation.h"

#include "protocol/schema/description.h"

#include <stdio.h>
#include <string.h>

size_t place_enter(compiler *self, size_t index)
{
    size_t length = strlen(self->place);
    snprintf(self->place + length, sizeof self->result->failed_place - length, "/%zu", index);
    return length;
}

bool place_leave(compiler *self, size_t length)
{
    self->place[length] = '\0';
    return true;
}

void start_line(compiler *self)
{
    text_write_line_end(&self->out);
    self->out.out_of_memory |=
        json_array_append_new(self->result->places, json_string(self->place));
}

void write_lines(compiler *self, const char *code)
{
    for (size_t length; *code; code += length + 1) {
        length = strcspn(code, "\n");
        start_line(self);
        text_write_bytes(&self->out, code, length);
    }
}

void write_quoted(compiler *self, const char *before, const char *text)
{
    text_write(&self->out, before);
    lua_write_string(&self->out, text, strlen(text));
}

/* Reading blocks. */

const char *text_at(json_t *array, size_t index)
{
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

bool is_block(json_t *array, const char *name)
{
    return strcmp(text_at(array, 0), name) == 0;
}

static bool is_reference(const slot_kind *slot, const char *path)
{
    char name[TW_MAX_NAME + 2];
    for (uint32_t parts = 1;; parts++) {
        size_t length = strcspn(path, ".");
        snprintf(name, sizeof name, "%.*s", (int)length, path);
        if (!description_is_name(name))
            return false;
        if (!path[length])
            return slot->is_field == (parts > 1);
        path += length + 1;
    }
}

static bool check_word(compiler *self, const slot_kind *slot, const char *word)
{
    switch (slot->class) {
    case SLOT_CHOICE:
        return slot_find_choice(slot, word) || fail(self, "'%.64s' is no %s", word, slot->name);
    case SLOT_NAME:
        return description_is_name(word) ||
               fail(self, "'%.64s' is no name: use 1 to %d letters, digits and _", word,
                    TW_MAX_NAME);
    case SLOT_REFERENCE:
        return (!*word && slot->is_optional) || is_reference(slot, word) ||
               fail(self, *word ? "this needs the name of a%s %s" : "choose a%s %s",
                    strchr("eo", *slot->name) ? "n" : "", slot->name);
    case SLOT_LABEL:
        return *word || fail(self, "this needs some text");
    default:
        return scope_check_name(word, &self->result->problem);
    }
}

bool shape_fits(const char *given, const char *wanted)
{
    return strcmp(given, wanted) == 0 ||
           (shape_is_value(given) && shape_is_value(wanted) &&
            (strcmp(given, "any") == 0 || strcmp(wanted, "any") == 0));
}

bool read_block(compiler *self, json_t *array, const char *shape, block *read)
{
    *read = (block){ block_find(text_at(array, 0)), .array = array };
    if (!read->kind)
        return fail(self, "a block is a list that starts with its name, and none is named '%.64s'",
                    text_at(array, 0));
    if (!shape_fits(read->kind->shape, shape))
        return fail(self, "'%s' does not fit here, where the kind is '%s'", read->kind->name,
                    shape);
    read->count = block_slots(read->kind, read->slots + 1);
    if (json_array_size(array) != 1 + read->count)
        return fail(self, "'%s' takes %u arguments", read->kind->name, read->count);
    for (uint32_t i = 1; i <= read->count; i++) {
        const slot_kind *slot = read->slots[i];
        json_t *given = json_array_get(array, i);
        if (slot->class == SLOT_LIST && !json_is_array(given))
            return fail(self, "the %s of '%s' must be a list", slot->name, read->kind->name);
        if (slot->class > SLOT_LIST &&
            (!json_is_string(given) || strlen(text_at(array, i)) != json_string_length(given)))
            return fail(self, "the %s of '%s' must be a text", slot->name, read->kind->name);
        if (slot->class > SLOT_LIST && !check_word(self, slot, text_at(array, i)))
            return false;
    }
    return true;
}

bool contains_block(json_t *value, const char *name, const char *prefix)
{
    if (is_block(value, name) && strncmp(text_at(value, 1), prefix, strlen(prefix)) == 0)
        return true;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (contains_block(json_array_get(value, i), name, prefix))
            return true;
    return false;
}
