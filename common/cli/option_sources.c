/* Reads options from environment variables and from an INI file. */
#include "common/cli/options.h"

#include "common/base/array.h"
#include "common/base/text.h"
#include "common/cli/log.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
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

typedef struct ini_file {
    const program_spec *program;
    const char *path;
    FILE *stream;
    int line;
    int line_of[OPTIONS_MAX]; /* where each option was given */
} ini_file;

#define refuse_line(file, format, ...) \
    options_refuse((file)->program, "%.200s:%d: " format, (file)->path, (file)->line, __VA_ARGS__)

/* Replaces inih's reader, which splits a long line and joins an indented one to the last. */
static char *read_line(char *line, int capacity, void *context)
{
    ini_file *file = context;
    int length = 0, byte = getc(file->stream);
    if (byte == EOF)
        return NULL;
    file->line++;
    for (; byte != EOF && byte != '\n'; byte = getc(file->stream)) {
        bool is_comment = length && (*line == ';' || *line == '#');
        if (is_comment || (!length && isblank(byte)))
            continue;
        if (length == capacity - 1)
            refuse_line(file, "the line is longer than %d bytes", length);
        line[length++] = (char)byte;
        if (length == 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0)
            length = 0;
    }
    if (text_valid_length(line, (size_t)length) != (size_t)length)
        refuse_line(file, "%s", "this is not UTF-8; save the file as that");
    line[length] = '\0';
    if (strcspn(line, "\r") + 2 < (size_t)length)
        refuse_line(file, "%s", "lines must end in LF or CRLF, not in CR alone");
    return line;
}

/* Returns "KEY=VALUE", or just the value if the key is empty, without the value's quotes. Options
 * do not copy their text, so the copy is never freed. */
static const char *copy_value(const ini_file *file, const char *key, const char *value)
{
    static ARRAY(char *) copies;
    size_t length = strlen(value);
    bool quoted = length > 1 && strchr("\"'", *value) && value[length - 1] == *value;
    if (!quoted && (strstr(value, " #") || strstr(value, "\t#")))
        refuse_line(file, "%s", "start a comment after a value with ';', or quote the value");
    size_t size = strlen(key) + length + 2;
    char *text = malloc(size);
    if (!text || !array_push(&copies, text))
        refuse_line(file, "%s", "out of memory");
    snprintf(text, size, "%s%s%.*s", key, *key ? "=" : "", (int)length - 2 * quoted,
             value + quoted);
    return text;
}

/* In a section named after a list option, each line adds a "KEY=VALUE" to that list. */
static int on_entry(void *context, const char *section, const char *key, const char *value)
{
    ini_file *file = context;
    const program_spec *program = file->program;
    bool is_main = !*section || strcasecmp(section, program->name) == 0;
    const option_spec *spec = find_option(program, is_main ? key : section);
    if (!is_main && !(spec && spec->list))
        refuse_line(file, "'%s' is in the unknown section [%s]", key, section);
    if (!spec || spec == find_option(program, "config"))
        refuse_line(file, "unknown key '%s'", key);

    int *earlier = &file->line_of[spec - program->options];
    if (*earlier && !spec->list)
        refuse_line(file, "'%s' was given on line %d already", key, *earlier);
    *earlier = file->line;

    error problem;
    if (!option_assign(spec, copy_value(file, is_main ? "" : key, value), &problem))
        refuse_line(file, "bad %s '%.100s': %s", key, value, problem.text);
    return true;
}

static void read_file(const program_spec *program, const char *path)
{
    ini_file file = { program, path, .stream = fopen(path, "r") };
    int bad_line = file.stream ? ini_parse_stream(read_line, &file, on_entry, &file) : -1;
    if (bad_line < 0 || ferror(file.stream))
        options_refuse(program, "cannot read %.200s: %s", path, strerror(errno));
    fclose(file.stream);
    file.line = bad_line;
    if (bad_line)
        refuse_line(&file, "%s", "expected KEY = VALUE, a [SECTION] or a comment");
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
