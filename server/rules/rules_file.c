#include "server/rules/rules_file.h"

#include "server/json/document.h"
#include "server/rules/text_writer.h"

#include <stdio.h>

static bool check_keys(json_t *file, error *problem)
{
    const char *name, *library;
    json_t *rules = NULL;
    int format = RULES_FORMAT;
    json_error_t failure;
    json_unpack(file, "{s?i}", "format", &format);
    if (format != RULES_FORMAT)
        return error_fail(problem, "its format is %d, and this Tickwire reads format %d", format,
                          RULES_FORMAT);
    if (json_unpack_ex(file, &failure, 0, "{s?i s?s s?s s?o !}", "format", &format, "name", &name,
                       "library", &library, "rules", &rules) != 0)
        return error_fail(problem, "it takes \"format\", \"name\", \"library\" and \"rules\": %s",
                          failure.text);
    return !rules || json_is_array(rules) || error_fail(problem, "its \"rules\" must be a list");
}

json_t *rules_file_read(const char *text, size_t size, error *problem)
{
    if (size > RULES_MAX_BYTES) {
        error_set(problem, "it is larger than %d bytes", RULES_MAX_BYTES);
        return NULL;
    }
    json_t *file = document_read(text, size, problem);
    if (!file || check_keys(file, problem))
        return file;
    json_decref(file);
    return NULL;
}

/* A block starts with its name, so an array that starts with an array is a list of blocks. */
static void write_value(text_writer *out, json_t *value)
{
    if (!json_is_array(value)) {
        char *text = document_write(value, 0);
        out->out_of_memory |= !text;
        text_write(out, text ? text : "");
        free(text);
        return;
    }
    bool is_list = json_is_array(json_array_get(value, 0));
    text_write(out, "[");
    out->indent += is_list;
    for (size_t i = 0; i < json_array_size(value) && out->text.count <= RULES_MAX_BYTES; i++) {
        text_write(out, !i ? "" : is_list ? "," : ", ");
        if (is_list)
            text_write_line_end(out);
        write_value(out, json_array_get(value, i));
    }
    out->indent -= is_list;
    if (is_list)
        text_write_line_end(out);
    text_write(out, "]");
}

static void write_entry(text_writer *out, const char *key, json_t *value)
{
    if (!value)
        return;
    text_write(out, ",\n    \"");
    text_write(out, key);
    text_write(out, "\": ");
    write_value(out, value);
}

char *rules_file_write(json_t *file, json_t *rules, error *problem)
{
    text_writer out = { .indent = 1 };
    char heading[32];
    snprintf(heading, sizeof heading, "{\n    \"format\": %d", RULES_FORMAT);
    text_write(&out, heading);
    write_entry(&out, "name", json_object_get(file, "name"));
    write_entry(&out, "library", json_object_get(file, "library"));
    write_entry(&out, "rules", rules);
    text_write(&out, "\n}\n");
    if (!out.out_of_memory && out.text.count <= RULES_MAX_BYTES)
        return out.text.items;
    error_set(problem, out.out_of_memory ? "out of memory" : "the rules are larger than %d bytes",
              RULES_MAX_BYTES);
    array_free(&out.text);
    return NULL;
}
