#include "common/cli/options.h"

#include "common/base/text.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for long options. They start above every character code. */
enum { CODE_HELP = 256, CODE_VERSION, CODE_FIRST_OPTION };

enum { HELP_COLUMN = 28 };

void options_refuse(const program_spec *self, const char *format, ...)
{
    char raw[512], printable[sizeof raw];
    FORMAT_ARGUMENTS(raw, format);
    text_copy_printable(printable, sizeof printable, raw, strlen(raw));
    fprintf(stderr, "%s: %s (see --help)\n", self->name, printable);
    exit(EXIT_USAGE);
}

static void print_option(const option_spec *spec)
{
    int width = spec->positional
                    ? printf("  %s", spec->placeholder)
                    : printf("  --%s %s", spec->name, spec->placeholder ? spec->placeholder : "");
    printf("%*s %s", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", spec->help);
    for (size_t i = 0; spec->choices && spec->choices[i]; i++)
        printf("%s %s", i ? "," : ":", spec->choices[i]);
    if (spec->preset && *spec->preset)
        printf(" (default: %s)", spec->preset);
    putchar('\n');
}

static void print_help(const program_spec *self)
{
    printf("Usage: %s [OPTION]...", self->name);
    for (const option_spec *spec = self->options; spec->name; spec++)
        if (spec->positional)
            printf(spec->preset ? " [%s]" : " %s", spec->placeholder);
    printf("\n%s\n\n", self->summary);

    for (const option_spec *spec = self->options; spec->name; spec++)
        print_option(spec);
    print_option(&(option_spec){ "help", .help = "Show this help" });
    print_option(&(option_spec){ "version", .help = "Show the version" });
}

static void assign(const program_spec *self, const option_spec *spec, const char *value)
{
    error problem;
    if (!option_assign(spec, value, &problem))
        options_refuse(self, "bad %s%s '%.100s': %s", spec->positional ? "" : "--", spec->name,
                       value, problem.text);
}

static void build_getopt_table(const program_spec *self, struct option *table)
{
    *table++ = (struct option){ "help", no_argument, NULL, CODE_HELP };
    *table++ = (struct option){ "version", no_argument, NULL, CODE_VERSION };
    for (int i = 0; self->options[i].name; i++) {
        assert(i < OPTIONS_MAX);
        const option_spec *spec = &self->options[i];
        if (!spec->positional)
            *table++ = (struct option){ spec->name, spec->flag ? no_argument : required_argument,
                                        NULL, CODE_FIRST_OPTION + i };
    }
}

static _Noreturn void refuse_argument(const program_spec *self, int code, const char *argument)
{
    if (code == ':')
        options_refuse(self, "%.100s needs a value", argument);
    if (optopt >= CODE_HELP)
        options_refuse(self, "%.*s takes no value", (int)strcspn(argument, "="), argument);
    if (optopt)
        options_refuse(self, "unknown option -%c", optopt);
    options_refuse(self, "unknown option %.*s", (int)strcspn(argument, "="), argument);
}

/* A URL may have a password before its @. */
static _Noreturn void refuse_extra(const program_spec *self, const char *argument)
{
    const char *host = strstr(argument, "://") ? strrchr(argument, '@') : NULL;
    options_refuse(self, "unexpected argument '%s%.100s'", host ? "..." : "",
                   host ? host : argument);
}

/* getopt_long accepts any unique prefix of a name, which a new option could make ambiguous. */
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
    struct option table[OPTIONS_MAX + 3] = { 0 };
    build_getopt_table(self, table);

    optind = 0; /* resets getopt, which may have run before */
    for (int code; (code = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (code >= CODE_FIRST_OPTION) {
            const option_spec *spec = &self->options[code - CODE_FIRST_OPTION];
            refuse_abbreviation(self, spec->name, argv);
            if (!only || spec == only)
                assign(self, spec, optarg);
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

void options_assign_presets(const program_spec *self)
{
    for (const option_spec *spec = self->options; spec->name; spec++)
        if (spec->preset)
            assign(self, spec, spec->preset);
}

void options_read_argv(const program_spec *self, const option_spec *only, int argc, char **argv)
{
    int next = read_named(self, only, argc, argv);
    if (only)
        return;
    for (const option_spec *spec = self->options; spec->name; spec++) {
        if (spec->positional && next < argc)
            assign(self, spec, argv[next++]);
        else if (spec->positional && !spec->preset)
            options_refuse(self, "%s is missing", spec->placeholder);
    }
    if (next < argc)
        refuse_extra(self, argv[next]);
}

void options_parse(const program_spec *self, int argc, char **argv)
{
    options_assign_presets(self);
    options_read_argv(self, NULL, argc, argv);
}
