#include "common/cli/options.h"

#include "common/base/text.h"
#include "common/cli/option_sources.h"

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for our options, clear of every character. */
enum { CODE_HELP = 256, CODE_VERSION, CODE_FIRST_OPTION };

enum { HELP_COLUMN = 28 };

void options_refuse(const program_spec *self, const char *format, ...)
{
    char raw[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char printable[sizeof raw];
    text_copy_printable(printable, sizeof printable, raw, strlen(raw));
    fprintf(stderr, "%s: %s (see --help)\n", self->name, printable);
    exit(EXIT_USAGE);
}

static void print_option(const option_spec *item)
{
    int width = item->positional
                    ? printf("  %s", item->placeholder)
                    : printf("  --%s %s", item->name, item->placeholder ? item->placeholder : "");
    printf("%*s %s", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", item->help);
    for (size_t i = 0; item->choices && item->choices[i]; i++)
        printf("%s %s", i ? "," : ":", item->choices[i]);
    if (item->preset && *item->preset)
        printf(" (default: %s)", item->preset);
    putchar('\n');
}

static void print_help(const program_spec *self)
{
    printf("Usage: %s [OPTION]...", self->name);
    for (const option_spec *item = self->options; item->name; item++)
        if (item->positional)
            printf(item->preset ? " [%s]" : " %s", item->placeholder);
    printf("\n%s\n\n", self->summary);

    for (const option_spec *item = self->options; item->name; item++)
        print_option(item);
    print_option(&(option_spec){ "help", .help = "Show this help" });
    print_option(&(option_spec){ "version", .help = "Show the version" });
}

static void assign(const program_spec *self, const option_spec *item, const char *value)
{
    error problem;
    if (option_assign(item, value, &problem))
        return;
    options_refuse(self, "bad %s%s '%.100s': %s", item->positional ? "" : "--", item->name, value,
                   problem.text);
}

static void describe_to_getopt(const program_spec *self, struct option *table)
{
    *table++ = (struct option){ "help", no_argument, NULL, CODE_HELP };
    *table++ = (struct option){ "version", no_argument, NULL, CODE_VERSION };
    for (int i = 0; self->options[i].name; i++) {
        assert(i < OPTIONS_MAX);
        const option_spec *item = &self->options[i];
        if (!item->positional)
            *table++ = (struct option){ item->name, item->flag ? no_argument : required_argument,
                                        NULL, CODE_FIRST_OPTION + i };
    }
    *table = (struct option){ 0 };
}

static _Noreturn void refuse_argument(const program_spec *self, int code, const char *argument)
{
    if (code == ':')
        options_refuse(self, "%.100s needs a value", argument);
    if (optopt >= CODE_HELP)
        options_refuse(self, "%.*s takes no value", (int)strcspn(argument, "="), argument);
    if (optopt)
        options_refuse(self, "unknown option -%c", optopt);
    options_refuse(self, "unknown option %.100s", argument);
}

/* getopt_long takes any start of a name that is unique, which a later option could make ambiguous.
 */
static void refuse_abbreviation(const program_spec *self, const char *name, char **argv)
{
    const char *given = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (strncmp(given + strlen("--"), name, strlen(name)) != 0)
        options_refuse(self, "unknown option %.*s; did you mean --%s?", (int)strcspn(given, "="),
                       given, name);
}

/* Assigns every option, or just `only`. Returns the index of the first positional argument. */
static int read_named(const program_spec *self, const option_spec *only, int argc, char **argv)
{
    struct option table[OPTIONS_MAX + 3];
    describe_to_getopt(self, table);

    optind = 0; /* starts afresh, for a subcommand */
    for (int code; (code = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (code >= CODE_FIRST_OPTION) {
            const option_spec *item = &self->options[code - CODE_FIRST_OPTION];
            refuse_abbreviation(self, item->name, argv);
            if (!only || item == only)
                assign(self, item, optarg);
            continue;
        }
        if (code == CODE_HELP || code == 'h')
            print_help(self);
        else if (code == CODE_VERSION)
            printf("%s %s\n", self->name, TICKWIRE_VERSION);
        else
            refuse_argument(self, code, argv[optind - 1]);
        exit(EXIT_SUCCESS);
    }
    return optind;
}

static void read_file_and_variables(const program_spec *self, int argc, char **argv)
{
    const option_spec *config = option_named(self, "config");
    if (config) {
        option_read_variables(self, config);
        read_named(self, config, argc, argv);
        if (*config->text && **config->text)
            option_read_file(self, *config->text);
    }
    for (const option_spec *item = self->options; item->name; item++)
        if (!item->positional)
            option_read_variables(self, item);
}

static void assign_presets(const program_spec *self)
{
    for (const option_spec *item = self->options; item->name; item++)
        if (item->preset)
            assign(self, item, item->preset);
}

static void read_command_line(const program_spec *self, int argc, char **argv)
{
    int next = read_named(self, NULL, argc, argv);
    for (const option_spec *item = self->options; item->name; item++) {
        if (item->positional && next < argc)
            assign(self, item, argv[next++]);
        else if (item->positional && !item->preset)
            options_refuse(self, "%s is missing", item->placeholder);
    }
    if (next < argc)
        options_refuse(self, "unexpected argument '%.100s'", argv[next]);
}

void options_parse(const program_spec *self, int argc, char **argv)
{
    assign_presets(self);
    read_command_line(self, argc, argv);
}

/* The weakest source comes first, so that each overrides the one before. */
void options_gather(const program_spec *self, int argc, char **argv)
{
    assign_presets(self);
    read_file_and_variables(self, argc, argv);
    read_command_line(self, argc, argv);
}
