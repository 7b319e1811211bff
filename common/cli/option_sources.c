#include "common/cli/option_sources.h"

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

/* What follows the option's name at the start of `text`, or NULL if that is not there. */
static const char *after_name(const option_spec *item, const char *text)
{
    for (const char *name = item->name; *name; name++, text++)
        if (*name != (*text == '_' ? '-' : tolower((unsigned char)*text)))
            return NULL;
    return text;
}

const option_spec *option_named(const program_spec *program, const char *name)
{
    for (const option_spec *item = program->options; item->name; item++) {
        const char *rest = after_name(item, name);
        if (rest && !*rest)
            return item;
    }
    return NULL;
}

/* Variables. */

static bool has_prefix(const char *variable)
{
    return strncmp(variable, PREFIX, strlen(PREFIX)) == 0;
}

/* An option that may be repeated also takes every variable that adds _ANYTHING to its name. */
static const char *value_for(const option_spec *item, const char *variable)
{
    const char *rest = has_prefix(variable) ? after_name(item, variable + strlen(PREFIX)) : NULL;
    if (rest && item->list && *rest == '_')
        rest = strchr(rest, '=');
    return rest && *rest == '=' ? rest + 1 : NULL;
}

void option_read_variables(const program_spec *program, const option_spec *item)
{
    error problem;
    for (char **variable = environ; *variable; variable++) {
        const char *value = value_for(item, *variable);
        if (value && *value && !option_assign(item, value, &problem))
            options_refuse(program, "bad %.150s: %s", *variable, problem.text);
    }
}

void options_warn_of_strays(const program_spec *self)
{
    for (char **variable = environ; *variable; variable++) {
        const option_spec *item = self->options;
        while (item->name && !value_for(item, *variable))
            item++;
        if (has_prefix(*variable) && !item->name)
            log_warning("the variable %.*s is no option of %s", (int)strcspn(*variable, "="),
                        *variable, self->name);
    }
}

/* The file. */

typedef struct ini_file {
    const program_spec *program;
    const char *path;
    FILE *stream;
    int line;
    int line_of[OPTIONS_MAX]; /* where each option was given */
} ini_file;

#define refuse_line(file, format, ...) \
    options_refuse((file)->program, "%.200s:%d: " format, (file)->path, (file)->line, __VA_ARGS__)

/* Left to itself, inih splits a long line in two, and joins an indented one to the one before. */
static char *next_line(char *line, int capacity, void *context)
{
    ini_file *file = context;
    int length = 0, message = getc(file->stream);
    if (message == EOF)
        return NULL;
    file->line++;
    for (; message != EOF && message != '\n'; message = getc(file->stream)) {
        bool is_comment = length && (*line == ';' || *line == '#');
        if (is_comment || (!length && isblank(message)))
            continue;
        if (length == capacity - 1)
            refuse_line(file, "the line is longer than %d bytes", length);
        line[length++] = (char)message;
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

/* "KEY=VALUE", or without a key the value alone, rid of its quotes. Options do not copy their text,
 * so it lasts as long as the program. */
static const char *keep(const ini_file *file, const char *key, const char *value)
{
    static ARRAY(char *) kept;
    size_t length = strlen(value);
    bool quoted = length > 1 && strchr("\"'", *value) && value[length - 1] == *value;
    if (!quoted && (strstr(value, " #") || strstr(value, "\t#")))
        refuse_line(file, "%s", "start a comment after a value with ';', or quote the value");
    size_t size = strlen(key) + length + 2;
    char *text = malloc(size);
    if (!text || !array_push(&kept, text))
        refuse_line(file, "%s", "out of memory");
    snprintf(text, size, "%s%s%.*s", key, *key ? "=" : "", (int)length - 2 * quoted,
             value + quoted);
    return text;
}

/* A section that is named for a list gives it a "KEY=VALUE" for each line. */
static int take_entry(void *context, const char *section, const char *key, const char *value)
{
    ini_file *file = context;
    const program_spec *program = file->program;
    bool is_main = !*section || strcasecmp(section, program->name) == 0;
    const option_spec *item = option_named(program, is_main ? key : section);
    if (!is_main && !(item && item->list))
        refuse_line(file, "'%s' is in the unknown section [%s]", key, section);
    if (!item || item == option_named(program, "config"))
        refuse_line(file, "unknown key '%s'", key);

    int *earlier = &file->line_of[item - program->options];
    if (*earlier && !item->list)
        refuse_line(file, "'%s' was given on line %d already", key, *earlier);
    *earlier = file->line;

    error problem;
    if (!option_assign(item, keep(file, is_main ? "" : key, value), &problem))
        refuse_line(file, "bad %s '%.100s': %s", key, value, problem.text);
    return true;
}

void option_read_file(const program_spec *program, const char *path)
{
    ini_file file = { program, path, .stream = fopen(path, "r") };
    int bad_line = file.stream ? ini_parse_stream(next_line, &file, take_entry, &file) : -1;
    if (bad_line < 0 || ferror(file.stream))
        options_refuse(program, "cannot read %.200s: %s", path, strerror(errno));
    fclose(file.stream);
    file.line = bad_line;
    if (bad_line)
        refuse_line(&file, "%s", "expected KEY = VALUE, a [SECTION] or a comment");
}
