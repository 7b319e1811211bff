/* Reads options from environment variables and from an INI file. */
#include "common/cli/options.h"

#include "common/base/array.h"
#include "common/cli/ini.h"
#include "common/cli/log.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define PREFIX "TICKWIRE_"

extern char **environ;

/* If `text` starts with the option's name, in either case and with '_' for '-', returns the rest.
 * Otherwise returns NULL. */
static const char *skip_name(const option_spec *spec, const char *text)
{
    for (const char *name = spec->name; *name; name++, text++)
        if (*name != (*text == '_' ? '-' : tolower((unsigned char)*text)))
            return NULL;
    return text;
}

static const option_spec *find_option(const program_spec *program, const char *name)
{
    for (const option_spec *spec = program->options; spec->name; spec++) {
        const char *rest = skip_name(spec, name);
        if (rest && !*rest)
            return spec;
    }
    return NULL;
}

/* Environment variables. */

static bool has_prefix(const char *variable)
{
    return strncmp(variable, PREFIX, strlen(PREFIX)) == 0;
}

/* NULL unless the variable sets this option. A list option also matches NAME_ANYTHING. */
static const char *variable_value(const option_spec *spec, const char *variable)
{
    const char *rest = has_prefix(variable) ? skip_name(spec, variable + strlen(PREFIX)) : NULL;
    if (rest && spec->list && *rest == '_')
        rest = strchr(rest, '=');
    return rest && *rest == '=' ? rest + 1 : NULL;
}

static void read_variables(const program_spec *program, const option_spec *spec)
{
    error problem;
    for (char **variable = environ; *variable; variable++) {
        const char *value = variable_value(spec, *variable);
        if (value && *value && !option_assign(spec, value, &problem))
            options_refuse(program, "bad %.150s: %s", *variable, problem.text);
    }
}

void options_warn_unknown_variables(const program_spec *self)
{
    for (char **variable = environ; *variable; variable++) {
        const option_spec *spec = self->options;
        while (spec->name && !variable_value(spec, *variable))
            spec++;
        if (has_prefix(*variable) && !spec->name)
            log_warning("the variable %.*s is no option of %s", (int)strcspn(*variable, "="),
                        *variable, self->name);
    }
}

/* The INI file. */

typedef struct given_option {
    const option_spec *spec;
    char *value;
    int line;
} given_option;

/* What files have given. Options do not copy their text, so no value is ever freed. */
static ARRAY(given_option) given;

typedef struct config_file {
    const program_spec *program;
    uint32_t first; /* in `given` */
} config_file;

/* A list's items are "KEY=VALUE", and only one with the same key is a repeat. */
static bool check_not_repeated(const config_file *file, const given_option *option, const char *key,
                               error *problem)
{
    const char *name = option->spec->list ? option->value : key;
    size_t length = strcspn(name, "=");
    for (uint32_t i = file->first; i < given.count; i++) {
        const given_option *earlier = &given.items[i];
        if (earlier->spec == option->spec &&
            (!option->spec->list || strncmp(earlier->value, name, length + 1) == 0))
            return error_fail(problem, "'%.*s' was given on line %d already", (int)length, name,
                              earlier->line);
    }
    return true;
}

/* In a section named after a list option, each line adds a "KEY=VALUE" to that list. */
static bool on_entry(void *context, const ini_entry *entry, error *problem)
{
    const config_file *file = context;
    const program_spec *program = file->program;
    const char *section = entry->section, *key = entry->key;
    bool is_main = !*section || strcasecmp(section, program->name) == 0;
    const option_spec *spec = find_option(program, is_main ? key : section);
    if (!is_main && !(spec && spec->list))
        return error_fail(problem, "'%.100s' is in the unknown section [%.100s]", key, section);
    if (!spec || spec == find_option(program, "config"))
        return error_fail(problem, "unknown key '%.100s'", key);

    size_t size = strlen(key) + strlen(entry->value) + sizeof "=";
    given_option option = { spec, malloc(size), entry->line };
    if (!option.value)
        return error_fail(problem, "out of memory");
    snprintf(option.value, size, "%s%s%s", is_main ? "" : key, is_main ? "" : "=", entry->value);
    if (!check_not_repeated(file, &option, key, problem) ||
        !(array_push(&given, option) || error_fail(problem, "out of memory"))) {
        free(option.value);
        return false;
    }
    return option_assign(spec, option.value, problem) ||
           error_fail(problem, "bad %.64s '%.100s': %s", key, entry->value, problem->text);
}

static void read_file(const program_spec *program, const char *path)
{
    int line;
    error problem;
    if (ini_read(path, on_entry, &(config_file){ program, given.count }, &line, &problem))
        return;
    if (line)
        options_refuse(program, "%.200s:%d: %s", path, line, problem.text);
    options_refuse(program, "cannot read %.200s: %s", path, problem.text);
}

/* The sources are read in order of priority, so that each overrides the one before. */
void options_gather(const program_spec *self, int argc, char **argv)
{
    options_assign_presets(self);
    const option_spec *config = find_option(self, "config");
    if (config) {
        read_variables(self, config);
        options_read_argv(self, config, argc, argv);
        if (*config->text && **config->text)
            read_file(self, *config->text);
    }
    for (const option_spec *spec = self->options; spec->name; spec++)
        if (!spec->positional)
            read_variables(self, spec);
    options_read_argv(self, NULL, argc, argv);
}
